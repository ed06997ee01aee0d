// Features beyond VMA 3.3: the functions of 3.4, and access to the native API.
#include "configured_fixture.hpp"
#include "passes.hpp"
#include "transfers.hpp"

#include <nlohmann/json.hpp>

namespace ashlar::test {

TEST_CASE("the dedicated functions of VMA 3.4 pass pMemoryAllocateNext to vkAllocateMemory") {
    VmaFixture fixture;
    VkMemoryPriorityAllocateInfoEXT chain{VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT, nullptr,
                                          0.125F};
    const VkMemoryRequirements requirements = make_requirements(1000);
    const VkBufferCreateInfo buffer_info = make_buffer_info(1000);
    const VkImageCreateInfo image_info = make_image_info(16, 16);
    for (void* next : {static_cast<void*>(&chain), static_cast<void*>(nullptr)}) {
        TestResource raw;
        TestResource buffer;
        TestResource image;
        unwrap_result(vmaAllocateDedicatedMemory(fixture, &requirements, &gpu_only_request, next,
                                                 &raw.allocation, &raw.info));
        unwrap_result(vmaCreateDedicatedBuffer(fixture, &buffer_info, &gpu_only_request, next, &buffer.buffer,
                                               &buffer.allocation, &buffer.info));
        unwrap_result(vmaCreateDedicatedImage(fixture, &image_info, &gpu_only_request, next, &image.image,
                                              &image.allocation, &image.info));
        for (const TestResource& resource : {raw, buffer, image}) {
            const tools::MemoryInfo memory =
                fixture.get_simulated_device().memory_info(fixture.track(resource).info.deviceMemory);
            CHECK(memory.size == resource.info.size);
            CHECK(memory.priority == (next ? 0.125F : 0.5F));
            CHECK(memory.dedicated_buffer == resource.buffer);
            CHECK(memory.dedicated_image == resource.image);
        }
    }
}

TEST_CASE("native and VMA handles share an allocator, and only native handles have deferred destruction") {
    VmaFixture fixture;
    Allocator& native = native_allocator(fixture);
    VmaPool pool = fixture.create_pool({});
    const TestResource vma_buffer = fixture.create_buffer(1000, {.pool = pool});
    CHECK(native_view(fixture, vma_buffer.allocation).memory() == vma_buffer.info.deviceMemory);

    unwrap_result(native.advance(1, 0));
    unwrap_result(native.create_buffer(make_buffer_info(1000), {.pool = native_pool(pool)}));
    fixture.destroy(vma_buffer);
    vmaSetCurrentFrameIndex(fixture, 100);
    CHECK(fixture.get_simulated_device().live().buffers == 1);
    unwrap_result(native.advance(2, 1));
    CHECK(fixture.get_simulated_device().live().buffers == 0);
}

TEST_CASE("VMA defragmentation does not move native resources") {
    VmaFixture fixture;
    VmaPool pool = fixture.create_pool({.blockSize = mib});
    std::vector<Buffer> natives(64);
    for (Buffer& buffer : natives)
        buffer = unwrap_result(native_allocator(fixture).create_buffer(
            make_buffer_info(64 * kib), {.movable = true, .pool = native_pool(pool)}));
    std::mt19937_64 random(1);
    erase_random(natives, random);
    CHECK(defragment(fixture, {.pool = pool}, [](Moves) {}).allocationsMoved == 0);
}

TEST_CASE("an overwritten margin is detected by vmaCheckPoolCorruption and by vmaFreeMemory") {
    VmaFixture fixture =
        create_configured_fixture([](AllocatorOptions& options) { options.checks = Checks::all(); });
    VmaPool pool = fixture.create_pool({});
    const TestResource resource = fixture.allocate_memory(100, {.flags = persistently_mapped, .pool = pool});
    CHECK(vmaCheckCorruption(fixture, UINT32_MAX) == VK_SUCCESS);
    static_cast<char*>(resource.info.pMappedData)[100] = 0;
    CHECK(vmaCheckCorruption(fixture, 1U << SmallBar::cached_type) == VK_SUCCESS);
    CHECK(vmaCheckPoolCorruption(fixture, pool) == VK_ERROR_UNKNOWN);
    CHECK_THAT(take_failed_assertion(), Catch::Matchers::Matches(".*margin.*"));
    fixture.destroy(resource);
    CHECK_THAT(take_failed_assertion(), Catch::Matchers::Matches(".*margin.*"));
}

TEST_CASE("vmaBuildStatsString produces valid JSON for control characters, UTF-8 and Latin-1 in names") {
    VmaFixture fixture;
    std::string name = "h\xC3\xA9llo \xF0\x9F\xAA\xA8 </script>";
    for (int code = 1; code < 128; ++code) name += static_cast<char>(code);
    VmaPool pool = fixture.create_pool({});
    vmaSetPoolName(fixture, pool, name.c_str());
    vmaSetAllocationName(fixture, fixture.allocate_memory(100, {.flags = dedicated, .pool = pool}).allocation,
                         name.c_str());
    vmaSetAllocationName(fixture, fixture.allocate_memory(100, {.pool = pool}).allocation, "Latin-1 \xE9");

    char* text = nullptr;
    vmaBuildStatsString(fixture, &text, VK_TRUE);
    auto dumped = nlohmann::json::parse(text)["CustomPools"]["Type 2"][0];
    vmaFreeStatsString(fixture, text);
    CHECK(dumped["Name"].get<std::string>() == "0 - " + name);
    CHECK(dumped["DedicatedAllocations"][0]["Name"].get<std::string>() == name);
    CHECK(dumped["Blocks"]["0"]["Suballocations"][0]["Name"].get<std::string>().starts_with("Latin-1 "));
}

}  // namespace ashlar::test
