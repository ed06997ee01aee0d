#include <vulkan/vulkan.h>

// Engines forward-declare the handles, to avoid including vk_mem_alloc.h in their headers.
VK_DEFINE_HANDLE(VmaAllocator)
using VmaAllocation = struct VmaAllocation_T*;
extern "C" VkDeviceSize allocate_from_c(VmaAllocator allocator);

#include <vma/vk_mem_alloc.h>

#include "../program.hpp"

int main() {
    const Gpu gpu;
    const auto info = make_allocator_info<VmaAllocatorCreateInfo>(gpu);
    VmaAllocator allocator = nullptr;
    EXPECT_SUCCESS(vmaCreateAllocator(&info, &allocator));
    EXPECT(allocate_from_c(allocator) == 4096);
    vmaDestroyAllocator(allocator);
    std::printf("3.%d\n", ASHLAR_VMA_MINOR_VERSION);
}
