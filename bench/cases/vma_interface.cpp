#include "adapters/vma_adapter.hpp"

#include "cases/cases.hpp"
#include "scenarios/scenarios.hpp"

namespace ashlar::bench {
namespace {

class VirtualBlockCalls {
public:
    using Handle = VmaVirtualAllocation;

    VirtualBlockCalls() {
        const VmaVirtualBlockCreateInfo info{.size = virtual_block_size};
        check_vma_result(vmaCreateVirtualBlock(&info, &block_));
    }
    VirtualBlockCalls(const VirtualBlockCalls&) = delete;
    VirtualBlockCalls& operator=(const VirtualBlockCalls&) = delete;
    ~VirtualBlockCalls() { vmaDestroyVirtualBlock(block_); }

    void allocate(Handle& handle, const Event& event) {
        const VmaVirtualAllocationCreateInfo info{.size = event.size, .alignment = event.alignment};
        VkDeviceSize offset = 0;
        check_vma_result(vmaVirtualAllocate(block_, &info, &handle, &offset));
    }
    void free(Handle& handle, const Event&) { vmaVirtualFree(block_, std::exchange(handle, Handle{})); }
    static void end_frame() {}

private:
    VmaVirtualBlock block_ = nullptr;
};

using Calls = OtherCalls<VmaAdapter>;
using LiveBuffer = const VmaAdapter::Resource&;

void add_calls_on_allocations(const Calls& calls) {
    calls.add("map-and-unmap", [](VmaAdapter& adapter, LiveBuffer buffer) {
        void* data = nullptr;
        check_vma_result(vmaMapMemory(adapter.allocator, buffer.allocation, &data));
        vmaUnmapMemory(adapter.allocator, buffer.allocation);
    });
    calls.add_cache_control("flush", [](VmaAdapter& adapter, LiveBuffer buffer) {
        check_vma_result(vmaFlushAllocation(adapter.allocator, buffer.allocation, 0, VK_WHOLE_SIZE));
    });
    calls.add_cache_control("invalidate", [](VmaAdapter& adapter, LiveBuffer buffer) {
        check_vma_result(vmaInvalidateAllocation(adapter.allocator, buffer.allocation, 0, VK_WHOLE_SIZE));
    });
    calls.add("write", [](VmaAdapter& adapter, LiveBuffer buffer) {
        check_vma_result(vmaCopyMemoryToAllocation(adapter.allocator, payload.data(), buffer.allocation, 0,
                                                   payload.size()));
    });
    calls.add("read", [](VmaAdapter& adapter, LiveBuffer buffer) {
        Payload copy;
        check_vma_result(
            vmaCopyAllocationToMemory(adapter.allocator, buffer.allocation, 0, copy.data(), copy.size()));
    });
    calls.add("allocation-info", [](VmaAdapter& adapter, LiveBuffer buffer) {
        VmaAllocationInfo info;
        vmaGetAllocationInfo(adapter.allocator, buffer.allocation, &info);
    });
    calls.add("memory-flags", [](VmaAdapter& adapter, LiveBuffer buffer) {
        VkMemoryPropertyFlags flags = 0;
        vmaGetAllocationMemoryProperties(adapter.allocator, buffer.allocation, &flags);
    });
    calls.add("set-name", [](VmaAdapter& adapter, LiveBuffer buffer) {
        vmaSetAllocationName(adapter.allocator, buffer.allocation, "a mesh");
    });
    calls.add("set-user-data", [](VmaAdapter& adapter, LiveBuffer buffer) {
        vmaSetAllocationUserData(adapter.allocator, buffer.allocation, &adapter);
    });
    calls.add("bind", [](VmaAdapter& adapter, LiveBuffer buffer) {
        check_vma_result(vmaBindBufferMemory(adapter.allocator, buffer.allocation, buffer.buffer));
    });
}

void build_stats_string(const VmaAdapter& adapter, VkBool32 is_detailed) {
    char* text = nullptr;
    vmaBuildStatsString(adapter.allocator, &text, is_detailed);
    check_vma_result(text ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY);
    vmaFreeStatsString(adapter.allocator, text);
}

void add_queries(const Calls& calls) {
    calls.add("budget", [](VmaAdapter& adapter, LiveBuffer) {
        VmaBudget budgets[VK_MAX_MEMORY_HEAPS];
        vmaGetHeapBudgets(adapter.allocator, budgets);
    });
    calls.add("statistics", [](VmaAdapter& adapter, LiveBuffer) {
        VmaTotalStatistics statistics;
        vmaCalculateStatistics(adapter.allocator, &statistics);
    });
    calls.add(
        "pool-statistics",
        [](VmaAdapter& adapter, LiveBuffer) {
            VmaStatistics statistics;
            vmaGetPoolStatistics(adapter.allocator, adapter.get_request(trace::Intent::gpu).pool,
                                 &statistics);
        },
        MemoryKind::pool);
    calls.add("json-totals", [](VmaAdapter& adapter, LiveBuffer) { build_stats_string(adapter, VK_FALSE); });
    calls.add("json-dump", [](VmaAdapter& adapter, LiveBuffer) { build_stats_string(adapter, VK_TRUE); });
    calls.add("find-memory-type", [](VmaAdapter& adapter, LiveBuffer) {
        const VmaAllocationCreateInfo staging{.requiredFlags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                                               VK_MEMORY_PROPERTY_HOST_COHERENT_BIT};
        std::uint32_t type = 0;
        check_vma_result(vmaFindMemoryTypeIndex(adapter.allocator, all_memory_types, &staging, &type));
    });
}

void add_create_destroy_calls(const Calls& calls) {
    calls.add("create-and-destroy-alias", [](VmaAdapter& adapter, LiveBuffer buffer) {
        const VkBufferCreateInfo info = ZeroCostDevice::make_buffer_info(payload.size(), 64);
        VkBuffer alias = VK_NULL_HANDLE;
        check_vma_result(vmaCreateAliasingBuffer(adapter.allocator, buffer.allocation, &info, &alias));
        vmaDestroyBuffer(adapter.allocator, alias, nullptr);
    });
    calls.add("create-and-destroy-dedicated", [](VmaAdapter& adapter, LiveBuffer) {
        const VkBufferCreateInfo info = make_plain_buffer_info(1 << 20);
        const VmaAllocationCreateInfo request{VMA_ALLOCATION_CREATE_DEDICATED_MEMORY_BIT,
                                              VMA_MEMORY_USAGE_AUTO};
        VmaAdapter::Resource resource;
        check_vma_result(vmaCreateBuffer(adapter.allocator, &info, &request, &resource.buffer,
                                         &resource.allocation, nullptr));
        adapter.destroy_buffer(resource);
    });
    calls.add("allocate-and-free-pages", [](VmaAdapter& adapter, LiveBuffer) {
        const VmaAllocationCreateInfo request{.preferredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
        VmaAllocation pages[page_count];
        check_vma_result(
            vmaAllocateMemoryPages(adapter.allocator, &sparse_page, &request, page_count, pages, nullptr));
        vmaFreeMemoryPages(adapter.allocator, page_count, pages);
    });
    calls.add("create-and-destroy-pool", [](VmaAdapter& adapter, LiveBuffer) {
        const VmaPoolCreateInfo info{.memoryTypeIndex = pool_memory_type};
        VmaPool pool = nullptr;
        check_vma_result(vmaCreatePool(adapter.allocator, &info, &pool));
        vmaDestroyPool(adapter.allocator, pool);
    });
    calls.add_without_allocator("create-and-destroy-virtual-block",
                                [](const Device&) { const VirtualBlockCalls block; });
}

/// A frame creates a buffer in each pool, and then destroys all of them.
Metrics time_frame_of_pools(std::size_t pool_count) {
    const ZeroCostDevice device({.device_heap = VkDeviceSize{1} << 40, .max_memory_objects = UINT32_MAX});
    VmaAdapter adapter(device);
    const VmaPoolCreateInfo pool_info{.memoryTypeIndex = pool_memory_type};
    std::vector<VmaPool> pools(pool_count);
    for (VmaPool& pool : pools) check_vma_result(vmaCreatePool(adapter.allocator, &pool_info, &pool));

    const VkBufferCreateInfo info = make_plain_buffer_info(64 << 10);
    std::vector<VmaAdapter::Resource> buffers(pool_count);
    const auto run_frame = [&] {
        adapter.end_frame();
        for (std::size_t index = 0; index < pool_count; ++index) {
            const VmaAllocationCreateInfo request{.pool = pools[index]};
            check_vma_result(vmaCreateBuffer(adapter.allocator, &info, &request, &buffers[index].buffer,
                                             &buffers[index].allocation, nullptr));
        }
        for (VmaAdapter::Resource& buffer : buffers) adapter.destroy_buffer(buffer);
    };
    for (int warm_up = 0; warm_up < 3; ++warm_up) run_frame();
    const double frame_ns = measure_wall_ns(run_frame);
    for (VmaPool pool : pools) vmaDestroyPool(adapter.allocator, pool);
    return {{"frame_us", frame_ns / 1000}};
}

}  // namespace

#ifdef ASHLAR_USES_REAL_VMA
void register_vma_cases(const CaseRegistrar& registrar) {
#else
void register_drop_in_cases(const CaseRegistrar& registrar) {
#endif
    add_scenarios<VmaAdapter>(registrar);
    const Calls calls{registrar};
    add_calls_on_allocations(calls);
    add_queries(calls);
    add_create_destroy_calls(calls);
    calls.add_common();
    for (const std::size_t count : {300U, 3000U})
        registrar.add("many-pools/" + std::to_string(count), 9,
                      [count] { return time_frame_of_pools(count); });
    add_virtual_block<VirtualBlockCalls>(registrar);
}

}  // namespace ashlar::bench
