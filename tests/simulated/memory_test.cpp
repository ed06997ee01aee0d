#include "device_fixture.hpp"

#ifndef _WIN32
#include <sys/resource.h>
#endif
#include <unistd.h>

TEST_CASE_METHOD(DeviceFixture, "invalid allocations are validation errors") {
    CHECK_VALIDATION_ERROR("VkMemoryAllocateInfo-allocationSize-07897", allocate(local_type, 0));
    CHECK_VALIDATION_ERROR("vkAllocateMemory-pAllocateInfo-01713", allocate(local_type, gib + 1));
    CHECK_VALIDATION_ERROR("vkAllocateMemory-pAllocateInfo-01714", allocate(6));
    CHECK_VALIDATION_ERROR("VkMemoryAllocateInfo-memoryTypeIndex-01872", allocate(protected_type));
    CHECK_VALIDATION_ERROR("vkAllocateMemory-deviceCoherentMemory-02790", allocate(amd_type));
    const VkMemoryPriorityAllocateInfoEXT priority{VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT,
                                                   nullptr, 2};
    CHECK_VALIDATION_ERROR("VkMemoryPriorityAllocateInfoEXT-priority-02602",
                           allocate(local_type, mib, &priority));
    VkDeviceMemory memory = allocate(local_type);
    vk.vkFreeMemory(device, memory, nullptr);
    CHECK_VALIDATION_ERROR("invalid-handle", vk.vkFreeMemory(device, memory, nullptr));
    while (gpu.live().memory < 4096) allocate(local_type, 1);
    CHECK_VALIDATION_ERROR("vkAllocateMemory-maxMemoryAllocationCount-04101", allocate(local_type, 1));
}

TEST_CASE("an allocation's pNext structures are recorded, and require their features") {
    const VkExportMemoryAllocateInfo exported{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, nullptr, 1};
    const VkMemoryPriorityAllocateInfoEXT priority{VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT,
                                                   &exported, 1};
    const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, &priority,
                                          VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    DeviceFixture fixture;
    const MemoryInfo info = fixture.gpu.memory_info(fixture.allocate(cached_type, 1000, &flags));
    CHECK(std::tuple(info.type, info.heap, info.size, info.priority, info.flags, info.export_types) ==
          std::tuple(2U, 1U, 1000U, 1.F, flags.flags, 1U));

    VkMemoryGetFdInfoKHR request{.memory = info.handle,
                                 .handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    int fd = -1;
    fixture.vk.vkGetMemoryFdKHR(fixture.device, &request, &fd);
    CHECK(close(fd) == 0);
    request.memory = fixture.allocate(local_type);
    fixture.vk.vkGetMemoryFdKHR(fixture.device, &request, &fd);
    CHECK(fixture.take_violated_rules() == Rules{"VkMemoryGetFdInfoKHR-handleType-00671"});

    DeviceFixture featureless({.features = {}});
    featureless.allocate(local_type, mib, &flags);
    CHECK(featureless.take_violated_rules() == Rules{"VkMemoryAllocateInfo-flags-03331",
                                                     "VkMemoryAllocateInfo-pNext-pNext",
                                                     "VkExportMemoryAllocateInfo-handleTypes-00656"});
}

TEST_CASE_METHOD(DeviceFixture, "a full heap and an oversized request are out of memory") {
    VkDeviceMemory memory = allocate(local_type, gib);
    VkDeviceMemory other = VK_NULL_HANDLE;
    CHECK(try_allocate(other, local_type, 1) == VK_ERROR_OUT_OF_DEVICE_MEMORY);
    vk.vkFreeMemory(device, memory, nullptr);
    CHECK(try_allocate(other, local_type, 1) == VK_SUCCESS);
    CHECK(try_allocate(other, coherent_type, 6 * gib) == VK_ERROR_OUT_OF_DEVICE_MEMORY);
    CHECK(DeviceFixture({.accept_oversized_allocations = true}).try_allocate(other, coherent_type, 6 * gib) ==
          VK_SUCCESS);
}

#if !defined(_WIN32) && UINTPTR_MAX > UINT32_MAX
TEST_CASE_METHOD(DeviceFixture, "filling a heap of 100 GiB takes little host memory") {
    const auto get_peak_rss_kib = [] {
        rusage usage{};
        getrusage(RUSAGE_SELF, &usage);
        return usage.ru_maxrss;
    };
    const auto before = get_peak_rss_kib();
    for (int i = 0; i < 100; ++i) map(allocate(cached_type, gib))[gib - 1] = 1;
    CHECK(gpu.committed_bytes(1) == 100 * gib);
    CHECK(gpu.live() == LiveObjects{.memory = 100, .mappings = 100});
    CHECK(get_peak_rss_kib() - before < 1024 * 1024);
}
#endif

TEST_CASE_METHOD(DeviceFixture, "driver time is modelled by heap") {
    allocate(local_type, 2 * mib);
    CHECK(gpu.driver_microseconds() == 190);
    allocate(coherent_type, mib);
    CHECK(gpu.driver_microseconds() == 190 + 882);
}

TEST_CASE_METHOD(DeviceFixture, "lazy memory counts only its commitment") {
    VkDeviceMemory memory = allocate(lazy_type);
    CHECK(gpu.committed_bytes() == 0);
    gpu.set_commitment(memory, 4096);
    VkDeviceSize bytes = 0;
    vk.vkGetDeviceMemoryCommitment(device, memory, &bytes);
    CHECK(bytes == 4096);
    CHECK(gpu.committed_bytes(0) == 4096);
    CHECK_VALIDATION_ERROR("vkGetDeviceMemoryCommitment-memory-00690",
                           vk.vkGetDeviceMemoryCommitment(device, allocate(local_type), &bytes));
}

TEST_CASE_METHOD(DeviceFixture, "mapping and nonCoherentAtomSize rules are enforced") {
    CHECK_VALIDATION_ERROR("vkMapMemory-memory-00682", map(allocate(local_type)));
    VkDeviceMemory memory = allocate(cached_type, 1000);
    CHECK_VALIDATION_ERROR("vkUnmapMemory-memory-00689", vk.vkUnmapMemory(device, memory));
    CHECK_VALIDATION_ERROR("VkMappedMemoryRange-memory-00684", flush(memory, 0, 64));
    CHECK_VALIDATION_ERROR("vkMapMemory-size-00681", map(memory, 1, 1000));
    CHECK(reinterpret_cast<std::uintptr_t>(map(memory)) % 128 == 64);
    CHECK_VALIDATION_ERROR("vkMapMemory-memory-00678", map(memory));
    CHECK_VALIDATION_ERROR("VkMappedMemoryRange-offset-00687", flush(memory, 3, 64));
    CHECK_VALIDATION_ERROR("VkMappedMemoryRange-size-01390", flush(memory, 0, 5));
    CHECK_VALIDATION_ERROR("VkMappedMemoryRange-size-00685", flush(memory, 960, 64));
    flush(memory, 960, 40);
    flush(memory, 64, VK_WHOLE_SIZE);
    vk.vkUnmapMemory(device, memory);
    map(memory, 0, 100);
    CHECK_VALIDATION_ERROR("VkMappedMemoryRange-size-01389", flush(memory, 0, VK_WHOLE_SIZE));
}

TEST_CASE_METHOD(DeviceFixture, "a missing flush or invalidate loses data") {
    const MappedBuffer source = create_mapped_buffer(Bytes(128, 7), cached_type);
    const MappedBuffer target = create_mapped_buffer(Bytes(128, 0), cached_type);
    flush(source.memory, 0, 64);
    copy_buffer(source.buffer, target.buffer, {0, 0, 128});
    submit_and_wait();
    CHECK(target.get_bytes() == Bytes(128, 0));

    target.data[100] = 9;  // Never flushed.
    const VkMappedMemoryRange range{.memory = target.memory, .size = 128};
    vk.vkInvalidateMappedMemoryRanges(device, 1, &range);
    Bytes first_atom(64, 7);
    first_atom.resize(128);
    CHECK(target.get_bytes() == first_atom);
}
