// The public functions of tags and origins.
#include <ashlar/allocator.hpp>

#include "vulkan_backend/context/labels.hpp"

#include <cstring>

namespace ashlar {

using detail::ThreadScopes;

const char* Tag::get_name() const { return state ? state->name.get() : nullptr; }

TagUsage Tag::get_usage() const {
    if (!state) return {};
    const std::uint64_t live_bytes = state->live_bytes.load(std::memory_order_relaxed);
    // An allocating thread updates `peak_bytes` after `live_bytes`.
    return {live_bytes, (std::max)(live_bytes, state->peak_bytes.load(std::memory_order_relaxed)),
            state->allocation_count.load(std::memory_order_relaxed)};
}

std::uint64_t Tag::get_soft_budget_bytes() const { return state ? state->budget_bytes.load() : UINT64_MAX; }

void Tag::set_soft_budget(const SoftBudget& budget) const {
    if (!state) return;
    std::unique_lock lock(state->budget_lock);
    state->budget = budget;
    const std::uint64_t previous_bytes = state->budget_bytes.exchange(budget.bytes);
    lock.unlock();
    const std::uint64_t live_bytes = state->live_bytes.load();
    if (live_bytes > budget.bytes && live_bytes <= previous_bytes) state->notify_budget_exceeded();
}

TagScope::TagScope(Tag tag) : previous_tag_(std::exchange(ThreadScopes::tag, tag.state)) {}

TagScope::~TagScope() { ThreadScopes::tag = previous_tag_.state; }

OriginScope::OriginScope(SourceLocation location)
    : previous_location_(std::exchange(ThreadScopes::origin, location)) {}

OriginScope::~OriginScope() { ThreadScopes::origin = previous_location_; }

Result<Tag> Allocator::create_tag(const char* name) {
    if (!name || *name == '\0') return detail::make_failure(Error::missing_data, "name is null or empty");
    const HostMemory& host = context_->get_host();
    const detail::Guard guard(context_->registry_lock);
    std::atomic<detail::TagState*>* link = &context_->first_tag;
    for (; detail::TagState* state = link->load(); link = &state->next) {
        if (std::strcmp(state->name.get(), name) == 0) return Tag(state);
    }
    Owned<char> name_copy = copy_string(host, name);
    auto* state = name_copy ? host.create<detail::TagState>(*context_, std::move(name_copy)) : nullptr;
    if (!state) return Error::out_of_host_memory;
    context_->is_instrumented.store(true, std::memory_order_relaxed);
    link->store(state);
    return Tag(state);
}

void Allocator::for_each_tag(FunctionRef<void(Tag)> visit) const {
    for (detail::TagState* state = context_->first_tag.load(); state; state = state->next.load())
        visit(Tag(state));
}

Tag AllocationView::get_tag() const { return detail::get_tag(record_ ? record_->label.load() : nullptr); }

const Origin* AllocationView::get_origin() const {
    return detail::get_origin(record_ ? record_->label.load() : nullptr);
}

Status detail::set_allocation_tag(const AllocationView& allocation, TagRef tag) {
    if (!allocation || !allocation.record()->has_owner()) return Error::not_allocated;
    Context& context = *allocation.context();
    AllocationRecord& record = *allocation.record();
    ASHLAR_TRY(check_tag(context, tag));
    replace_tag(context, record.label, context.core.lock_record(record),
                make_record_event(context, EventType::retag, record), tag);
    return {};
}

}  // namespace ashlar
