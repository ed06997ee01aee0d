#include "transfers.hpp"

namespace ashlar::test {

TEST_CASE("vmaMapMemory is reference-counted, also with MAPPED_BIT") {
    VmaFixture fixture(generate_device());
    for (const VmaAllocationCreateFlags flags :
         {0U, persistently_mapped, dedicated, dedicated | persistently_mapped}) {
        CAPTURE(flags);
        const TestResource resource =
            fixture.create_buffer(1000, {.flags = flags, .usage = VMA_MEMORY_USAGE_CPU_ONLY});
        const bool is_persistent = (flags & persistently_mapped) != 0;
        CHECK((resource.info.pMappedData != nullptr) == is_persistent);
        void* outer = nullptr;
        void* inner = nullptr;
        unwrap_result(vmaMapMemory(fixture, resource.allocation, &outer));
        unwrap_result(vmaMapMemory(fixture, resource.allocation, &inner));
        CHECK(inner == outer);
        vmaUnmapMemory(fixture, resource.allocation);
        CHECK(fixture.get_info(resource.allocation).pMappedData == outer);
        std::memset(outer, 7, 1000);
        vmaUnmapMemory(fixture, resource.allocation);
        CHECK(fixture.get_info(resource.allocation).pMappedData == (is_persistent ? outer : nullptr));
        CHECK(download(fixture, resource.buffer, 1000) == Bytes(1000, 7));
    }
}

TEST_CASE("70,000 vmaMapMemory calls without vmaUnmapMemory succeed") {
    VmaFixture fixture;
    const TestResource resource = fixture.create_buffer(64, cpu_only_request);
    void* address = nullptr;
    for (int count = 0; count < 70000; ++count)
        unwrap_result(vmaMapMemory(fixture, resource.allocation, &address));
    CHECK(address == fixture.get_info(resource.allocation).pMappedData);
    fixture.destroy(resource);
    vmaDestroyAllocator(std::exchange(fixture.allocator, nullptr));
    take_failed_assertion();  // VMA asserts here in debug builds
}

TEST_CASE("MAPPED_BIT is ignored for memory that is not HOST_VISIBLE") {
    VmaFixture fixture;
    const TestResource resource =
        fixture.create_buffer(100, {.flags = persistently_mapped, .usage = VMA_MEMORY_USAGE_GPU_ONLY});
    CHECK(resource.info.memoryType == SmallBar::device_type);
    CHECK_FALSE(resource.info.pMappedData);
}

TEST_CASE("the legacy usages can be mapped without a HOST_ACCESS flag") {
    VmaFixture fixture(generate_device());
    for (int usage = VMA_MEMORY_USAGE_UNKNOWN; usage <= VMA_MEMORY_USAGE_CPU_COPY; ++usage) {
        const TestResource resource =
            fixture.create_buffer(64, {.usage = VmaMemoryUsage(usage), .requiredFlags = host_visible});
        const Bytes bytes = make_random_bytes(64, static_cast<std::uint32_t>(usage));
        // VMA 3.3.0's vmaCopyMemoryToAllocation flushes after its unmap, which needs this outer mapping.
        void* address = nullptr;
        unwrap_result(vmaMapMemory(fixture, resource.allocation, &address));
        unwrap_result(vmaCopyMemoryToAllocation(fixture, bytes.data(), resource.allocation, 0, 64));
        vmaUnmapMemory(fixture, resource.allocation);
        CHECK(download(fixture, resource.buffer, 64) == bytes);
    }
}

TEST_CASE("flush and invalidate accept unaligned, empty and VK_WHOLE_SIZE ranges") {
    VmaFixture fixture(generate_device());
    const VmaAllocationCreateInfo cached{.flags = persistently_mapped, .usage = VMA_MEMORY_USAGE_GPU_TO_CPU};
    const TestResource suballocated = fixture.create_buffer(1000, cached);
    const TestResource standalone =
        fixture.create_buffer(1000, {.flags = persistently_mapped | dedicated, .usage = cached.usage});
    const VmaAllocation both[] = {suballocated.allocation, standalone.allocation};
    const auto get_byte = [](const TestResource& resource, int offset) -> std::uint8_t& {
        return static_cast<std::uint8_t*>(resource.info.pMappedData)[offset];
    };

    get_byte(suballocated, 3) = 1;
    get_byte(standalone, 999) = 2;
    unwrap_result(vmaFlushAllocation(fixture, suballocated.allocation, 3, 5));
    unwrap_result(vmaFlushAllocation(fixture, suballocated.allocation, 0, 0));
    unwrap_result(vmaFlushAllocation(fixture, standalone.allocation, 990, VK_WHOLE_SIZE));
    CHECK(download(fixture, suballocated.buffer, 1000)[3] == 1);
    CHECK(download(fixture, standalone.buffer, 1000)[999] == 2);

    get_byte(suballocated, 500) = get_byte(standalone, 700) = 3;
    const VkDeviceSize offsets[] = {500, 700};
    const VkDeviceSize sizes[] = {1, 1};
    unwrap_result(vmaFlushAllocations(fixture, 2, both, offsets, sizes));
    unwrap_result(vmaFlushAllocations(fixture, 0, nullptr, nullptr, nullptr));
    CHECK(download(fixture, suballocated.buffer, 1000)[500] == 3);
    CHECK(download(fixture, standalone.buffer, 1000)[700] == 3);

    upload(fixture, suballocated.buffer, Bytes(1000, 4));
    upload(fixture, standalone.buffer, Bytes(1000, 5));
    unwrap_result(vmaInvalidateAllocation(fixture, suballocated.allocation, 333, 1));
    CHECK(get_byte(suballocated, 333) == 4);
    unwrap_result(vmaInvalidateAllocations(fixture, 2, both, nullptr, nullptr));
    CHECK(get_byte(suballocated, 999) == 4);
    CHECK(get_byte(standalone, 0) == 5);
}

TEST_CASE("vmaCopyMemoryToAllocation preserves adjacent unflushed bytes") {
    VmaFixture fixture(generate_device());
    const TestResource resource =
        fixture.create_buffer(8, {.flags = persistently_mapped, .usage = VMA_MEMORY_USAGE_GPU_TO_CPU});
    std::memset(resource.info.pMappedData, 1, 8);
    unwrap_result(vmaCopyMemoryToAllocation(fixture, Bytes(4, 2).data(), resource.allocation, 2, 4));
    unwrap_result(vmaFlushAllocation(fixture, resource.allocation, 0, VK_WHOLE_SIZE));
    CHECK(download(fixture, resource.buffer, 8) == Bytes{1, 1, 2, 2, 2, 2, 1, 1});
}

TEST_CASE("flush and invalidate of coherent memory make no driver call") {
    VmaFixture fixture;
    const TestResource resource =
        fixture.create_buffer(1000, {.flags = persistently_mapped, .usage = VMA_MEMORY_USAGE_CPU_ONLY});
    const std::uint64_t calls = fixture.get_simulated_device().fallible_call_count();
    unwrap_result(vmaFlushAllocation(fixture, resource.allocation, 0, VK_WHOLE_SIZE));
    unwrap_result(vmaInvalidateAllocation(fixture, resource.allocation, 0, VK_WHOLE_SIZE));
    CHECK(fixture.get_simulated_device().fallible_call_count() == calls);
}

TEST_CASE("corruption checks return FEATURE_NOT_PRESENT without margins") {
    VmaFixture fixture(generate_device());
    VmaPool pool = fixture.create_pool({});
    fixture.create_buffer(100, {.pool = pool});
    fixture.create_buffer(100, cpu_only_request);
    CHECK(vmaCheckCorruption(fixture, UINT32_MAX) == VK_ERROR_FEATURE_NOT_PRESENT);
    CHECK(vmaCheckPoolCorruption(fixture, pool) == VK_ERROR_FEATURE_NOT_PRESENT);
}

}  // namespace ashlar::test
