// Gives allocations, aliases and slices their labels, and keeps the tags' counters and the listeners current.
#pragma once

#include "vulkan_backend/context/context.hpp"

namespace ashlar::detail {

/// The calling thread's defaults for new labels.
struct ThreadScopes {
    static inline thread_local TagState* tag = nullptr;   // of the innermost `TagScope`
    static inline thread_local SourceLocation origin;     // of the innermost `OriginScope`
    static inline thread_local SourceLocation call_site;  // of the running call of the native API
};

/// Assigns a variable until the end of the scope.
template <class T>
class ScopedValue {
public:
    ScopedValue(T& variable, T value)
        : variable_(variable), previous_value_(std::exchange(variable, value)) {}
    ScopedValue(const ScopedValue&) = delete;
    ScopedValue& operator=(const ScopedValue&) = delete;
    ~ScopedValue() { variable_ = previous_value_; }

private:
    T& variable_;
    const T previous_value_;
};

/// Suspends the thread's `TagScope` and `OriginScope`, for memory that the library allocates on behalf of an
/// object that outlives them. `origin` is the origin of that memory.
class ScopeSuspension {
public:
    explicit ScopeSuspension(SourceLocation origin = {}) : call_site_(ThreadScopes::call_site, origin) {}

private:
    ScopedValue<TagState*> tag_{ThreadScopes::tag, nullptr};
    ScopedValue<SourceLocation> origin_{ThreadScopes::origin, {}};
    ScopedValue<SourceLocation> call_site_;
};

inline SourceLocation resolve_origin(SourceLocation call_site) {
    return ThreadScopes::origin.file ? ThreadScopes::origin : call_site;
}

ASHLAR_INLINE Status check_tag(const Context& context, TagRef tag) {
    if (ASHLAR_UNLIKELY(tag.state && tag.state->context != &context))
        return make_failure(Error::wrong_allocator, "tag");
    return {};
}

/// `tag` if it is not empty, else that of the thread's scope if it belongs to `context`, else null.
ASHLAR_INLINE TagState* resolve_tag(const Context& context, TagRef tag) {
    if (tag.state) return tag.state;
    TagState* scope_tag = ThreadScopes::tag;
    return scope_tag && scope_tag->context == &context ? scope_tag : nullptr;
}

/// Labels a new object of `size` bytes in a context that has no observers. `tag` may be null.
ASHLAR_INLINE void attach_shared_label(LabelSlot& slot, std::uint64_t size, TagState* tag) {
    if (!tag) return;
    slot.store(&tag->label, std::memory_order_release);
    if (tag->add_allocation(size)) tag->notify_budget_exceeded();
}

/// Removes a label in a context that has no observers, where each label has a tag.
ASHLAR_INLINE void detach_shared_label(LabelSlot& slot, const Label& label, std::uint64_t size) {
    slot.store(nullptr, std::memory_order_relaxed);
    label.tag->remove_allocation(size);
}

/// Labels the new object that `event` describes, and sends `event`. The label is never null afterwards.
Status attach_label(Context& context, LabelSlot& slot, Event event, TagState* tag);
/// Sends `event` for the object that `label` was removed from, and releases `label`.
void release_label(Context& context, Label* label, Event event);
/// Changes the tag of the object that the `retag` event describes. `lock` is held, excludes the readers of
/// `slot`, and is released.
void replace_tag(Context& context, LabelSlot& slot, std::unique_lock<Lock> lock, Event event, TagRef tag);

/// An event of an allocation or an alias, with the fields that a concurrent move does not change.
Event make_record_event(const Context& context, EventType type, const AllocationRecord& record);
/// An `allocate` or `free` event, without the label's fields.
Event make_lifetime_event(const Context& context, EventType type, const AllocationRecord& record);
/// Sends a `move` or `migrate` event for `record`, from the range of `from` to that of `to`. Nothing can
/// destroy any of the three during the call.
void notify_moved(const Context& context, const AllocationRecord& record, const AllocationRecord& from,
                  const AllocationRecord& to);

}  // namespace ashlar::detail
