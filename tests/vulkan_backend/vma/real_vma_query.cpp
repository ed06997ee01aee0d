// A private copy of VMA, which links beside Ashlar's functions of the same names.
#include <volk.h>

#define VMA_CALL_PRE static
#define VmaAllocation_T RealVmaAllocation_T
#define VMA_ASSERT(condition)  // as in a release build, which tolerates inconsistent flags
#define VMA_STATIC_VULKAN_FUNCTIONS 0
#define VMA_IMPLEMENTATION
#include "memory_type_query.hpp"

std::vector<ashlar::test::MemoryTypeResult> ashlar::test::run_queries_on_real_vma(
    const tools::Device& device, const std::vector<MemoryTypeQuery>& queries) {
    return run_queries(device, queries);
}
