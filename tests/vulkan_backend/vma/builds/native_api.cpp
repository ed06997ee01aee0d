// An engine that has only the single header, and uses the native API in a file other than the
// implementation's.
#define ASHLAR_VMA_NATIVE_API
#include "vk_mem_alloc.h"

#include "program.hpp"

int main() {
    const Gpu gpu;
    const auto info = make_allocator_info<VmaAllocatorCreateInfo>(gpu);
    VmaAllocator allocator = nullptr;
    EXPECT_SUCCESS(vmaCreateAllocator(&info, &allocator));
    {
        ashlar::AllocationOptions options;
        options.movable = true;
        const auto mesh = ashlar::native_allocator(allocator).create_buffer(make_buffer_info(4096), options);
        EXPECT(mesh);
        EXPECT(ashlar::Defragmenter::create(ashlar::native_allocator(allocator)));
        VmaTotalStatistics statistics;
        vmaCalculateStatistics(allocator, &statistics);
        EXPECT(statistics.total.statistics.allocationBytes == 4096);
    }
    vmaDestroyAllocator(allocator);
}
