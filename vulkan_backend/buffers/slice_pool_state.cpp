#include "vulkan_backend/buffers/slice_pool_state.hpp"

#include "base/reentry.hpp"

namespace ashlar {
namespace detail {

SlicePoolState::SlicePoolState(Context& context, const BufferKind& kind, const SlicePoolOptions& options)
    : context_(context),
      kind_(kind),
      options_(options),
      alignment_(get_offset_alignment(context.driver, kind.usage)),
      // At most 1/64 of a page, so that rounding to a size class never requires a larger page.
      max_cached_size_(context.core.settings.policy.cache_small_ranges
                           ? (std::min)(SliceCache::max_size, options.buffer_size / 64)
                           : 0),
      growth_lock_(context.core.settings.is_shared_by_threads),
      lock_(context.core.settings.is_shared_by_threads),
      placement_(context.get_host()),
      pages_(context.get_host()),
      nodes_(context.get_host()) {
    context.add_reference();  // so that a leaked slice can be dropped after the allocator
    context.register_slice_source(*this);
}

SlicePoolState::~SlicePoolState() {
    for (const Owned<SlicePage>& page : pages_) {
        // Remaining slices are in `deferred_nodes_`, so the GPU may still use their page.
        if (page) page->release(page->slice_count != 0 ? context_.epochs.get_current_epoch() : 0);
    }
}

ASHLAR_INLINE Result<Slice> SlicePoolState::allocate_inline(std::uint64_t size, std::uint64_t stride) {
    ASHLAR_TRY(check_extent(size));
    if (stride == 0 || stride > bit(32)) return make_failure(Error::bad_stride, "stride is {}", stride);
    if (ASHLAR_UNLIKELY(last_collection_epoch_.load(std::memory_order_relaxed) !=
                        context_.epochs.get_current_epoch()))
        collect();

    // The placement aligns to the stride's power-of-two factor. Leading padding covers its odd factor.
    const std::uint64_t alignment = (std::max)(alignment_, bit(lowest_bit(stride)));
    const std::uint64_t step = alignment * (stride >> lowest_bit(stride));
    const std::uint64_t padded_size = size + step - alignment;
    const SizeClass size_class = padded_size <= max_cached_size_
                                     ? SizeClass::from_size(padded_size)
                                     : SizeClass{SizeClass::uncached, padded_size};

    std::unique_lock lock(lock_);
    SliceNode* node = cache_.pop_if(size_class.index, [&](const SliceNode& cached) {
        return padding_for(cached.range_offset, alignment) == 0;
    });
    if (!node) {
        const Result<SliceNode*> new_node = allocate_node({size_class.size, alignment}, lock);
        ASHLAR_TRY(new_node);
        node = *new_node;
        node->size_class = size_class.index;
    }
    if (node->page->slice_count++ == 0) --empty_page_count_;
    reference_count_.add();
    node->offset = round_up(node->range_offset, step);
    node->size = size;
    node->reference_count = {};
    node->last_use = 0;
    return Slice(*node);
}

ASHLAR_NOINLINE Result<Slice> SlicePoolState::allocate(std::uint64_t size, std::uint64_t stride) {
    return allocate_inline(size, stride);
}

ASHLAR_INLINE Result<Slice> SlicePoolState::allocate_tagged(std::uint64_t size, std::uint64_t stride,
                                                            TagRef tag) {
    ASHLAR_TRY(check_tag(context_, tag));
    TagState* resolved_tag = resolve_slice_tag(tag);
    if (!resolved_tag) return allocate(size, stride);
    Result<Slice> slice = allocate_inline(size, stride);
    if (SliceNode* node = slice->node()) attach_shared_label(node->label, size, resolved_tag);
    return slice;
}

ASHLAR_NOINLINE Result<SliceNode*> SlicePoolState::allocate_node(const Request& request,
                                                                 std::unique_lock<Lock>& lock) {
    Result<Range> range = placement_.allocate(request);
    if (range.error() == Error::no_space) range = allocate_in_new_page(request, lock);
    ASHLAR_TRY(range);
    SliceNode* node = nodes_.acquire();
    if (!node) {
        static_cast<void>(placement_.free(range->id));
        return Error::out_of_host_memory;
    }
    return new (node)
        SliceNode{this, pages_[static_cast<std::size_t>(range->span)].get(), range->id, range->offset};
}

Result<Range> SlicePoolState::allocate_in_new_page(const Request& request, std::unique_lock<Lock>& lock) {
    lock.unlock();
    const std::unique_lock growth_guard = acquire_growth_lock(growth_lock_);
    lock.lock();
    flush_cache();
    const Result<Range> range = placement_.allocate({request.size, request.alignment, {}, Search::thorough});
    if (range.error() != Error::no_space) return range;
    // An empty page that is too small must not count against `max_buffers`.
    for (std::size_t span = 0; span < pages_.size() && page_count_ == options_.max_buffers; ++span) {
        if (pages_[span] && pages_[span]->slice_count == 0) release_page(span, lock);
    }
    if (page_count_ == options_.max_buffers)
        return make_failure(Error::pool_full, "{} bytes were requested, and max_buffers is {}", request.size,
                            options_.max_buffers);
    ASHLAR_TRY(pages_.grow_to(page_count_ + std::size_t{1}));

    ++page_count_;  // before the lock is released, since a hook may add a page too
    lock.unlock();
    Result<SharedBuffer> buffer =
        SharedBuffer::create(context_, kind_, (std::max)(options_.buffer_size, request.size));
    Owned<SlicePage> page = buffer ? make_owned<SlicePage>(context_.get_host(), std::move(*buffer)) : nullptr;
    lock.lock();
    const Result<SpanId> span = page ? placement_.add_span(page->size) : Error::out_of_host_memory;
    if (!span) {
        --page_count_;
        lock.unlock();
        return buffer ? span.get_failure() : buffer.get_failure();
    }
    pages_[static_cast<std::size_t>(*span)] = std::move(page);
    ++empty_page_count_;
    return placement_.allocate(request);
}

void SlicePoolState::add_reference(SliceNode& node) {
    const Guard guard(lock_);
    node.reference_count.add();
}

void SlicePoolState::mark_used(SliceNode& node) {
    const Guard guard(lock_);
    node.last_use = context_.epochs.get_current_epoch();
}

void SlicePoolState::release_reference(SliceNode& node) {
    std::unique_lock lock(lock_);
    if (!node.reference_count.release()) return;
    if (const Label* label = node.label.load(std::memory_order_relaxed); ASHLAR_UNLIKELY(label))
        context_.has_observers ? detach_observed_label(node)
                               : detach_shared_label(node.label, *label, node.size);
    const SlicePage* page = node.page;
    node.page->last_use = context_.epochs.get_current_epoch();
    if (context_.defers_destruction() || !context_.epochs.is_epoch_complete(node.last_use)) {
        deferred_nodes_.push(node, context_.epochs);
    } else {
        free(node);
    }
    // Until the first `advance`, pages never expire, so at most one empty page is kept.
    if (ASHLAR_UNLIKELY(page->slice_count == 0 && empty_page_count_ > 1 && !context_.epochs.is_running())) {
        const auto is_same_page = [&](const Owned<SlicePage>& candidate) { return candidate.get() == page; };
        release_page(static_cast<std::size_t>(std::find_if(pages_.begin(), pages_.end(), is_same_page) -
                                              pages_.begin()),
                     lock);
    }
    release_pool_reference(std::move(lock));
}

ASHLAR_INLINE void SlicePoolState::free(SliceNode& node) {
    if (--node.page->slice_count == 0) ++empty_page_count_;
    if (ASHLAR_UNLIKELY(!cache_.try_push(node))) free_range(node);
}

void SlicePoolState::free_range(SliceNode& node) {
    static_cast<void>(placement_.free(node.range));
    nodes_.recycle(node);
}

void SlicePoolState::flush_cache() {
    IntrusiveQueue<SliceNode> cached_nodes = cache_.extract_if([](const SliceNode&) { return true; });
    while (SliceNode* node = cached_nodes.pop()) free_range(*node);
}

void SlicePoolState::release_idle_for(std::uint32_t frame_count) {
    const EpochTracker& epochs = context_.epochs;
    std::unique_lock lock(lock_);
    last_collection_epoch_.store(epochs.get_current_epoch(), std::memory_order_relaxed);
    while (SliceNode* node =
               deferred_nodes_.pop_completed([&](Epoch epoch) { return epochs.is_epoch_complete(epoch); }))
        free(*node);
    for (std::size_t span = 0; span < pages_.size() && empty_page_count_ != 0; ++span) {
        const SlicePage* page = pages_[span].get();
        if (page && page->slice_count == 0 &&
            (frame_count == 0 || epochs.is_epoch_complete(page->last_use + frame_count)))
            release_page(span, lock);
    }
}

ASHLAR_NOINLINE void SlicePoolState::release_page(std::size_t span, std::unique_lock<Lock>& lock) {
    const Owned<SlicePage> page = std::move(pages_[span]);
    flush_cache();
    static_cast<void>(placement_.remove_span(static_cast<SpanId>(span)));
    --page_count_;
    --empty_page_count_;
    lock.unlock();
    page->release(0);
    lock.lock();
}

void SlicePoolState::release_pool_reference(std::unique_lock<Lock> lock) {
    const bool is_last = reference_count_.release();
    lock.unlock();
    if (ASHLAR_UNLIKELY(is_last)) destroy_pool();
}

ASHLAR_COLD void SlicePoolState::destroy_pool() {
    Context& context = context_;
    context.unregister_slice_source(*this);
    context.get_host().destroy(this);
    context.release_reference();
}

std::uint64_t SlicePoolState::get_capacity() {
    const Guard guard(lock_);
    std::uint64_t total = 0;
    for (const Owned<SlicePage>& page : pages_) total += page ? page->size : 0;
    return total;
}

}  // namespace detail

// Defined here so that the whole allocation is inlined.
Result<Slice> SlicePool::allocate_tagged(std::uint64_t size, std::uint64_t stride, TagRef tag) {
    return state_->allocate_tagged(size, stride, tag);
}

}  // namespace ashlar
