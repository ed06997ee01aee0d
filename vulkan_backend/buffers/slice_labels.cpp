// The tags, origins and events of slices.
#include "vulkan_backend/buffers/slice_pool_state.hpp"

namespace ashlar {
namespace detail {

Event SlicePoolState::make_event(EventType type, const SliceNode& node) const {
    const AllocationRecord& buffer = *node.page->owner.record();
    Event event = context_.events.make_event(type, ObjectType::slice, &node, node.size);
    event.parent_id = to_object_id(&buffer);
    event.location = make_location(context_.core.settings.types, *buffer.block, buffer.offset + node.offset);
    return event;
}

Result<Slice> SlicePoolState::allocate_observed(std::uint64_t size, std::uint64_t stride, TagRef tag,
                                                SourceLocation call_site) {
    ASHLAR_TRY(check_tag(context_, tag));
    ASHLAR_TRY(CallbackScope::check_depth());
    Result<Slice> slice = allocate(size, stride);
    ASHLAR_TRY(slice);
    SliceNode& node = *slice->node();
    const ScopedValue call_site_scope(ThreadScopes::call_site, call_site);
    ASHLAR_TRY(
        attach_label(context_, node.label, make_event(EventType::allocate, node), resolve_slice_tag(tag)));
    return slice;
}

ASHLAR_NOINLINE void SlicePoolState::detach_observed_label(SliceNode& node) {
    Label* label = node.label.exchange(nullptr, std::memory_order_relaxed);
    lock_.unlock();
    release_label(context_, label, make_event(EventType::free, node));
    lock_.lock();
}

Status SlicePoolState::set_tag(SliceNode& node, TagRef tag) {
    ASHLAR_TRY(check_tag(context_, tag));
    replace_tag(context_, node.label, std::unique_lock(lock_),
                context_.events.make_event(EventType::retag, ObjectType::slice, &node, node.size), tag);
    return {};
}

void SlicePoolState::for_each_slice(Visitor visit) {
    const Guard guard(lock_);
    nodes_.for_each([&](const SliceNode& node) {
        if (node.pool && node.reference_count.has_references())
            visit({node.page->owner.record(), true, node.offset, node.size}, node.label);
    });
}

void SlicePoolState::release_labels() {
    std::unique_lock lock(lock_);
    reference_count_.add();  // a listener may drop the pool and its slices
    nodes_.for_each([&](SliceNode& node) {
        if (node.label.load(std::memory_order_relaxed)) detach_observed_label(node);
    });
    release_pool_reference(std::move(lock));
}

}  // namespace detail

Result<Slice> SlicePool::allocate_observed(std::uint64_t size, std::uint64_t stride, TagRef tag,
                                           const SourceLocation& call_site) {
    return state_->allocate_observed(size, stride, tag, call_site);
}

Tag Slice::get_tag() const { return detail::get_tag(node_ ? node_->label.load() : nullptr); }

const Origin* Slice::get_origin() const { return detail::get_origin(node_ ? node_->label.load() : nullptr); }

Status Slice::set_tag(TagRef tag) { return node_ ? node_->pool->set_tag(*node_, tag) : Error::not_allocated; }

}  // namespace ashlar
