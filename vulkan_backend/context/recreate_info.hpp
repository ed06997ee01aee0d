// The saved create info from which a move creates the replacement of a resource.
#pragma once

#include "base/object_pool.hpp"
#include "vulkan_backend/context/epoch_tracker.hpp"
#include "vulkan_backend/context/use_tracker.hpp"
#include "vulkan_backend/device/create_infos.hpp"

#include <optional>

namespace ashlar::detail {

class RecreateInfoPool;

/// The base of `BufferRecreateInfo` or `ImageRecreateInfo`. Its address stays readable until the allocator is
/// destroyed.
struct RecreateInfo {
    ResidencyState residency;
    std::atomic<Epoch> last_move_epoch{0};
    // The owner changes these under the shard's lock, and never in state `move_in_progress`.
    std::uint32_t queue_family = 0;
    VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;

    RecreateInfoPool* pool = nullptr;
    /// The queue family indices and then the view formats that the create info points to, or null.
    std::uint32_t* arrays = nullptr;
};

struct BufferRecreateInfo : RecreateInfo {
    VkBufferCreateInfo info{};
    BufferUsage2 usage2;
    BufferRecreateInfo* next = nullptr;
};

struct ImageRecreateInfo : RecreateInfo {
    VkImageCreateInfo info{};
    VkImageFormatListCreateInfo format_list{};
    VkImageStencilUsageCreateInfo stencil_usage{};
    ImageRecreateInfo* next = nullptr;
};

/// With one host allocation each, a burst of frees would leave so many small chunks that glibc stalls for
/// 100 ms in its next large allocation. Thread-safe.
class RecreateInfoPool {
public:
    explicit RecreateInfoPool(const Settings& settings)
        : host(settings.host), lock_(settings.is_shared_by_threads), buffers_(host), images_(host) {}

    /// Null when host memory has run out.
    template <class Kind>
    Kind* acquire() {
        const Guard guard(lock_);
        return get_objects<Kind>().acquire();
    }
    template <class Kind>
    void recycle(Kind& recreate_info) {
        host.destroy(std::exchange(recreate_info.arrays, nullptr));
        const Guard guard(lock_);
        get_objects<Kind>().recycle(recreate_info);
    }

    const HostMemory& host;

private:
    template <class Kind>
    ObjectPool<Kind>& get_objects() {
        if constexpr (std::is_same_v<Kind, BufferRecreateInfo>) {
            return buffers_;
        } else {
            return images_;
        }
    }

    Lock lock_;
    ObjectPool<BufferRecreateInfo> buffers_;
    ObjectPool<ImageRecreateInfo> images_;
};

/// One pool for each shard index, so that threads that allocate concurrently share none.
class RecreateInfoPools {
public:
    explicit RecreateInfoPools(const Settings& settings) {
        for (std::optional<RecreateInfoPool>& pool : pools_) pool.emplace(settings);
    }
    RecreateInfoPool& get_thread_pool() { return *pools_[ShardSet::get_thread_shard_index()]; }

private:
    std::array<std::optional<RecreateInfoPool>, ShardSet::count> pools_;
};

struct RecreateInfoRecycler {
    template <class Kind>
    void operator()(Kind* recreate_info) const {
        recreate_info->pool->recycle(*recreate_info);
    }
};

template <class Kind>
using OwnedRecreateInfo = std::unique_ptr<Kind, RecreateInfoRecycler>;

inline void recycle_recreate_info(RecreateInfo& recreate_info, ResourceKind kind) {
    kind == ResourceKind::buffer
        ? recreate_info.pool->recycle(static_cast<BufferRecreateInfo&>(recreate_info))
        : recreate_info.pool->recycle(static_cast<ImageRecreateInfo&>(recreate_info));
}

inline const VkBufferCreateInfo& get_buffer_info(const AllocationRecord& record) {
    return static_cast<const BufferRecreateInfo*>(record.recreate_info)->info;
}

inline const VkImageCreateInfo& get_image_info(const AllocationRecord& record) {
    return static_cast<const ImageRecreateInfo*>(record.recreate_info)->info;
}

/// Copies the create info and adds transfer usage. The result is null if a copy cannot move the resource.
Result<OwnedRecreateInfo<BufferRecreateInfo>> make_recreate_info(RecreateInfoPool& pool, const Driver& driver,
                                                                 const VkBufferCreateInfo& info,
                                                                 const AllocationOptions& options);
Result<OwnedRecreateInfo<ImageRecreateInfo>> make_recreate_info(RecreateInfoPool& pool, const Driver& driver,
                                                                const VkImageCreateInfo& info,
                                                                const AllocationOptions& options);

/// Whether a queue of this family may copy the resource, with no transfer of ownership.
bool is_accessible_from_queue_family(const AllocationRecord& record, std::uint32_t family);

}  // namespace ashlar::detail
