// Platform-dependent behaviour: 32-bit address spaces and Win32 handles.
#ifdef _WIN32
#define VK_USE_PLATFORM_WIN32_KHR
#endif

#include "support/allocator_fixture.hpp"

#include <vk_mem_alloc.h>

namespace ashlar::test {

TEST_CASE("host-visible memory is mapped on demand exactly on 32-bit targets") {
    AllocatorFixture fixture(load_layout("apple-m2-moltenvk"));
    const auto buffers = fixture.create_buffers(640, 8 * mib);  // 5 GiB exceeds a 32-bit address space
    const std::uint32_t written = 0xA5A5'0001;
    std::uint32_t read = 0;
    // Otherwise a block stays mapped from its fourth use on.
    for (int count = 0; count < 4; ++count) unwrap_result(buffers.back().write(&written, sizeof written));
    unwrap_result(buffers.back().read(&read, sizeof read));
    CHECK(read == written);
    CHECK((fixture.device.live().mappings == 0) == (sizeof(void*) < 8));
}

#ifdef _WIN32
static HANDLE exported;

TEST_CASE("an exported Win32 handle is duplicated for each caller, and closed with its memory") {
    const tools::SimulatedDevice device(SmallBar::load_layout());
    const VmaVulkanFunctions functions{
        .vkGetInstanceProcAddr = device.get_instance_proc_addr,
        .vkGetDeviceProcAddr = device.instance_function<PFN_vkGetDeviceProcAddr>("vkGetDeviceProcAddr"),
        .vkGetMemoryWin32HandleKHR = [](VkDevice, const VkMemoryGetWin32HandleInfoKHR*, HANDLE* handle) {
            *handle = exported =
                CreateEventW(nullptr, TRUE, FALSE, nullptr);  // any kernel object is sufficient
            return VK_SUCCESS;
        }};
    const VmaAllocatorCreateInfo info{.flags = VMA_ALLOCATOR_CREATE_KHR_EXTERNAL_MEMORY_WIN32_BIT,
                                      .physicalDevice = device.physical_device,
                                      .device = device.device,
                                      .pVulkanFunctions = &functions,
                                      .instance = device.instance};
    VmaAllocator allocator{};
    REQUIRE(vmaCreateAllocator(&info, &allocator) == VK_SUCCESS);
    const VkMemoryRequirements requirements = make_requirements(mib);
    const VmaAllocationCreateInfo request{.flags = VMA_ALLOCATION_CREATE_DEDICATED_MEMORY_BIT};
    VmaAllocation allocation{};
    REQUIRE(vmaAllocateMemory(allocator, &requirements, &request, &allocation, nullptr) == VK_SUCCESS);

    HANDLE first{}, second{};
    REQUIRE(vmaGetMemoryWin32Handle(allocator, allocation, nullptr, &first) == VK_SUCCESS);
    REQUIRE(vmaGetMemoryWin32Handle(allocator, allocation, GetCurrentProcess(), &second) == VK_SUCCESS);
    CHECK(SetEvent(first));
    CHECK(CloseHandle(first));
    CHECK(WaitForSingleObject(exported, 0) == WAIT_OBJECT_0);

    vmaFreeMemory(allocator, allocation);
    DWORD flags = 0;
    CHECK_FALSE(GetHandleInformation(exported, &flags));
    CHECK(WaitForSingleObject(second, 0) == WAIT_OBJECT_0);
    CHECK(CloseHandle(second));
    vmaDestroyAllocator(allocator);
}
#endif

}  // namespace ashlar::test
