// The adapter for VMA's interface. It is compiled once against VMA and once against Ashlar's vk_mem_alloc.h.
#pragma once

#include "adapters/adapter_options.hpp"
#include "device/check.hpp"
#include "support/unwrap.hpp"

#include <vk_mem_alloc.h>

#include "plugin/vma_calls.hpp"

#ifndef ASHLAR_USES_REAL_VMA
#include <ashlar/vma.hpp>
#endif

#include <array>
#include <utility>

namespace ashlar::tools {  // NOLINT(modernize-concat-nested-namespaces): the inner one is conditional
// One program links both implementations, so their classes need distinct names.
#ifdef ASHLAR_USES_REAL_VMA
inline namespace real_vma {
#else
inline namespace drop_in_vma {
#endif

inline void check_vma_result(VkResult result) {
    if (result != VK_SUCCESS) [[unlikely]]
        check(result, "a call of VMA's interface");
}

class VmaAdapter {
public:
    struct Resource {
        VmaAllocation allocation = nullptr;
        union {
            VkBuffer buffer = VK_NULL_HANDLE;
            VkImage image;
        };
        explicit operator bool() const { return allocation != nullptr; }
    };

    static constexpr bool has_buddy_pools = false;

    explicit VmaAdapter(const Device& device, const AdapterOptions& options = {},
                        const VkDeviceSize* heap_limits = nullptr) {
        const VmaVulkanFunctions functions{
            .vkGetInstanceProcAddr = device.get_instance_proc_addr,
            .vkGetDeviceProcAddr = device.instance_function<PFN_vkGetDeviceProcAddr>("vkGetDeviceProcAddr")};
        const VmaAllocatorCreateInfo info{.flags = plugin::to_vma_allocator_flags(device.features),
                                          .physicalDevice = device.physical_device,
                                          .device = device.device,
                                          .preferredLargeHeapBlockSize = options.block_size,
                                          .pAllocationCallbacks = options.host_callbacks,
                                          .pHeapSizeLimit = heap_limits,
                                          .pVulkanFunctions = &functions,
                                          .instance = device.instance,
                                          .vulkanApiVersion = device.api_version};
        check_vma_result(vmaCreateAllocator(&info, &allocator));
        if (options.pool != PoolKind::none) create_pool(options.pool);
        for (VmaAllocationCreateInfo& request : requests_) request.pool = pool_;
    }
    VmaAdapter(const VmaAdapter&) = delete;
    VmaAdapter& operator=(const VmaAdapter&) = delete;
    ~VmaAdapter() {
        if (pool_) vmaDestroyPool(allocator, pool_);
        vmaDestroyAllocator(allocator);
    }

    void create(Resource& resource, const VkBufferCreateInfo& info, trace::Intent intent) const {
        check_vma_result(vmaCreateBuffer(allocator, &info, &get_request(intent), &resource.buffer,
                                         &resource.allocation, nullptr));
    }
    void create(Resource& resource, const VkImageCreateInfo& info, trace::Intent intent) const {
        check_vma_result(vmaCreateImage(allocator, &info, &get_request(intent), &resource.image,
                                        &resource.allocation, nullptr));
    }
    void allocate(Resource& resource, const VkMemoryRequirements& requirements, bool use_min_time) const {
        // The AUTO usages need a resource.
        static constexpr VmaAllocationCreateInfo raw{.preferredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
        static constexpr VmaAllocationCreateInfo min_time_request{
            .flags = VMA_ALLOCATION_CREATE_STRATEGY_MIN_TIME_BIT, .preferredFlags = raw.preferredFlags};
        check_vma_result(vmaAllocateMemory(allocator, &requirements, use_min_time ? &min_time_request : &raw,
                                           &resource.allocation, nullptr));
    }
    void destroy_buffer(Resource& resource) const {
        vmaDestroyBuffer(allocator, resource.buffer, std::exchange(resource.allocation, nullptr));
    }
    void destroy_image(Resource& resource) const {
        vmaDestroyImage(allocator, resource.image, std::exchange(resource.allocation, nullptr));
    }
    void free(Resource& resource) const {
        vmaFreeMemory(allocator, std::exchange(resource.allocation, nullptr));
    }

    void end_frame() { vmaSetCurrentFrameIndex(allocator, ++frame_); }

#ifndef ASHLAR_USES_REAL_VMA
    /// VMA's interface has no equivalent, so this calls the native allocator.
    void reserve(std::uint64_t bytes, trace::Intent intent) const {
        unwrap_result(native_allocator(allocator).reserve(
            bytes, {.intent = intent == trace::Intent::gpu ? Intent::gpu : Intent::upload}));
    }
#endif

    const VmaAllocationCreateInfo& get_request(trace::Intent intent) const {
        return requests_[static_cast<std::size_t>(intent)];
    }

    /// One defragmentation run. It omits the caller's work between the two calls: creating and binding the
    /// new resources.
    class Compaction {
    public:
        Compaction(VmaAdapter& adapter, std::uint32_t max_moves) : allocator_(adapter.allocator) {
            const VmaDefragmentationInfo info{.maxAllocationsPerPass = max_moves};
            check_vma_result(vmaBeginDefragmentation(allocator_, &info, &context_));
        }

        void begin_pass() {
            has_moves_ = is_incomplete(vmaBeginDefragmentationPass(allocator_, context_, &pass_));
        }
        bool end_pass() {
            return has_moves_ && is_incomplete(vmaEndDefragmentationPass(allocator_, context_, &pass_));
        }
        std::uint64_t finish() {
            VmaDefragmentationStats totals{};
            vmaEndDefragmentation(allocator_, context_, &totals);
            return totals.bytesMoved;
        }

    private:
        static bool is_incomplete(VkResult result) {
            if (result != VK_INCOMPLETE) check_vma_result(result);
            return result == VK_INCOMPLETE;
        }

        VmaAllocator allocator_;
        VmaDefragmentationContext context_ = nullptr;
        VmaDefragmentationPassMoveInfo pass_{};
        bool has_moves_ = false;
    };

    VmaAllocator allocator = nullptr;

private:
    void create_pool(PoolKind kind) {
        const VmaPoolCreateInfo general{.memoryTypeIndex = pool_memory_type};
        const VmaPoolCreateInfo ring{.memoryTypeIndex = pool_memory_type,
                                     .flags = VMA_POOL_CREATE_LINEAR_ALGORITHM_BIT,
                                     .blockSize = ring_bytes,
                                     .maxBlockCount = 1};
        check_vma_result(vmaCreatePool(allocator, kind == PoolKind::ring ? &ring : &general, &pool_));
    }

    std::array<VmaAllocationCreateInfo, trace::intent_names.size()> requests_ = plugin::make_vma_requests();
    VmaPool pool_ = nullptr;
    std::uint32_t frame_ = 0;
};
}
}  // namespace ashlar::tools
