// Queries the memory type selection of an implementation of VMA's interface.
#pragma once

#include "create_info.hpp"
#include "device/check.hpp"

#include <vector>

namespace ashlar::test {

struct MemoryTypeQuery {
    int usage = 0;
    std::uint32_t flags = 0;
    VkMemoryPropertyFlags required = 0;
    VkMemoryPropertyFlags preferred = 0;
    /// If both are null, the query is for raw memory.
    const VkBufferCreateInfo* buffer = nullptr;
    const VkImageCreateInfo* image = nullptr;
};

/// Each field is a memory type index, or a negative VkResult.
struct MemoryTypeResult {
    int found = 0;
    int allocated = 0;

    bool operator==(const MemoryTypeResult&) const = default;
};

std::vector<MemoryTypeResult> run_queries_on_real_vma(const tools::Device& device,
                                                      const std::vector<MemoryTypeQuery>& queries);

namespace {  // each file that includes this calls functions of its own

inline MemoryTypeResult run_query(VmaAllocator allocator, const MemoryTypeQuery& query) {
    const VmaAllocationCreateInfo request{query.flags, VmaMemoryUsage(query.usage), query.required,
                                          query.preferred};
    std::uint32_t type = 0;
    VmaAllocation allocation = nullptr;
    VmaAllocationInfo info{};
    VkResult found = VK_SUCCESS;
    VkResult allocated = VK_SUCCESS;
    if (query.buffer) {
        VkBuffer buffer = VK_NULL_HANDLE;
        found = vmaFindMemoryTypeIndexForBufferInfo(allocator, query.buffer, &request, &type);
        allocated = vmaCreateBuffer(allocator, query.buffer, &request, &buffer, &allocation, &info);
        vmaDestroyBuffer(allocator, buffer, allocation);
    } else if (query.image) {
        VkImage image = VK_NULL_HANDLE;
        found = vmaFindMemoryTypeIndexForImageInfo(allocator, query.image, &request, &type);
        allocated = vmaCreateImage(allocator, query.image, &request, &image, &allocation, &info);
        vmaDestroyImage(allocator, image, allocation);
    } else {
        const VkMemoryRequirements requirements{256, 256, UINT32_MAX};
        found = vmaFindMemoryTypeIndex(allocator, UINT32_MAX, &request, &type);
        allocated = vmaAllocateMemory(allocator, &requirements, &request, &allocation, &info);
        vmaFreeMemory(allocator, allocation);
    }
    return {found == VK_SUCCESS ? static_cast<int>(type) : found,
            allocated == VK_SUCCESS ? static_cast<int>(info.memoryType) : allocated};
}

inline std::vector<MemoryTypeResult> run_queries(const tools::Device& device,
                                                 const std::vector<MemoryTypeQuery>& queries) {
    const VmaVulkanFunctions functions = get_loader_functions(device);
    VmaAllocatorCreateInfo info = make_allocator_create_info(device, functions);
    if (device.features.device_coherent_memory)
        info.flags = VMA_ALLOCATOR_CREATE_AMD_DEVICE_COHERENT_MEMORY_BIT;
    VmaAllocator allocator = nullptr;
    tools::check(vmaCreateAllocator(&info, &allocator), "vmaCreateAllocator");
    std::vector<MemoryTypeResult> results;
    results.reserve(queries.size());
    for (const MemoryTypeQuery& query : queries) results.push_back(run_query(allocator, query));
    vmaDestroyAllocator(allocator);
    return results;
}

}  // namespace
}  // namespace ashlar::test
