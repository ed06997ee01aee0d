#pragma once

#include <ashlar/slices.hpp>

#include "base/object_pool.hpp"
#include "base/size_class_cache.hpp"
#include "vulkan_backend/buffers/shared_buffer.hpp"
#include "vulkan_backend/context/deferred_release_queue.hpp"
#include "vulkan_backend/context/labels.hpp"

namespace ashlar::detail {

/// One of a pool's buffers.
struct SlicePage : SharedBuffer {
    explicit SlicePage(SharedBuffer buffer) : SharedBuffer(std::move(buffer)) {}

    std::uint64_t slice_count = 0;  // including those whose release is deferred
    Epoch last_use = 0;             // of a released slice
};

struct SliceNode {
    SlicePoolState* pool = nullptr;
    SlicePage* page = nullptr;
    RangeId range = RangeId::none;
    std::uint64_t range_offset = 0;
    std::uint8_t size_class = SizeClass::uncached;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    ReferenceCount reference_count;  // its handle, and pending transfers
    Epoch last_use = 0;              // by a transfer, or by the work in which it was dropped
    SliceNode* next = nullptr;
    LabelSlot label{nullptr};  // null once `reference_count` is 0
};

/// The implementation of `SlicePool`. The pool and each live slice hold a reference. `lock_` is never held
/// across a driver call.
///
/// Small slices are rounded up to a size class. A freed one keeps its range in `cache_` until a placement
/// fails or a page is released.
class SlicePoolState final : public SliceSource {
public:
    SlicePoolState(Context& context, const BufferKind& kind, const SlicePoolOptions& options);
    SlicePoolState(const SlicePoolState&) = delete;
    SlicePoolState& operator=(const SlicePoolState&) = delete;
    ~SlicePoolState();

    Result<Slice> allocate(std::uint64_t size, std::uint64_t stride);
    /// For a context that has no observers.
    Result<Slice> allocate_tagged(std::uint64_t size, std::uint64_t stride, TagRef tag);
    /// Keeps the slice alive until a matching `release_reference`.
    void add_reference(SliceNode& node);
    /// As `mark_record_used`.
    void mark_used(SliceNode& node);
    void release_reference(SliceNode& node);
    /// Releases the reference of the `SlicePool` handle.
    void close() { release_pool_reference(std::unique_lock(lock_)); }

    void collect() { release_idle_for(options_.idle_frames); }
    void trim() { release_idle_for(0); }
    std::uint64_t get_capacity();

    // Defined in slice_labels.cpp.
    Result<Slice> allocate_observed(std::uint64_t size, std::uint64_t stride, TagRef tag,
                                    SourceLocation call_site);
    Status set_tag(SliceNode& node, TagRef tag);
    void for_each_slice(Visitor visit) override;
    void release_labels() override;

private:
    /// For slices of up to 64 KiB, and at most 9 MiB in total.
    using SliceCache = SizeClassCache<SliceNode, 64, 192 * kib, 6>;

    Result<Slice> allocate_inline(std::uint64_t size, std::uint64_t stride);
    Result<SliceNode*> allocate_node(const Request& request, std::unique_lock<Lock>& lock);
    Result<Range> allocate_in_new_page(const Request& request, std::unique_lock<Lock>& lock);
    void free(SliceNode& node);
    void free_range(SliceNode& node);
    void flush_cache();
    void release_idle_for(std::uint32_t frame_count);
    void release_page(std::size_t span, std::unique_lock<Lock>& lock);
    void release_pool_reference(std::unique_lock<Lock> lock);
    void destroy_pool();
    Event make_event(EventType type, const SliceNode& node) const;
    TagState* resolve_slice_tag(TagRef tag) const {
        return resolve_tag(context_, tag.state ? tag : options_.tag);
    }
    /// The caller holds `lock_`, which this releases while the listeners run.
    void detach_observed_label(SliceNode& node);

    Context& context_;
    const BufferKind kind_;
    const SlicePoolOptions options_;
    const std::uint64_t alignment_;
    const std::uint64_t max_cached_size_;
    Lock growth_lock_;  // taken before `lock_`, so that concurrent misses add only one page
    Lock lock_;
    Tlsf placement_;
    HostArray<Owned<SlicePage>> pages_;  // by span; null where there is none
    std::uint32_t page_count_ = 0;
    std::uint32_t empty_page_count_ = 0;
    ObjectPool<SliceNode> nodes_;
    SliceCache cache_;
    DeferredReleaseQueue<SliceNode> deferred_nodes_;
    std::atomic<Epoch> last_collection_epoch_{0};
    ReferenceCount reference_count_;
};

}  // namespace ashlar::detail
