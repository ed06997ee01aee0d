#include "vulkan_backend/context/labels.hpp"

#include <cstring>

namespace ashlar::detail {
namespace {

Label* get_shared_label(Context& context, TagState* tag) {
    if (tag) return &tag->label;
    return context.has_observers ? &context.untagged_label : nullptr;
}

/// Copies the file name, since its module may be unloaded first. Returns null if out of host memory.
Label* create_origin_label(const Context& context, TagState* tag) {
    const SourceLocation location = resolve_origin(ThreadScopes::call_site);
    const std::size_t file_size = location.file ? std::strlen(location.file) + 1 : 0;
    const HostMemory& host = context.get_host();
    auto* memory = static_cast<char*>(host.allocate(host.context, sizeof(Label) + file_size));
    if (!memory) return nullptr;
    char* file = location.file ? memory + sizeof(Label) : nullptr;
    if (file) std::memcpy(file, location.file, file_size);
    return new (memory) Label{tag, true, {{file, location.line}, context.events.get_frame()}};
}

void notify_with_label(const Context& context, Event& event, const Label* label) {
    event.tag = get_tag(label);
    event.origin = get_origin(label);
    context.events.notify_listeners(event);
}

MemoryLocation get_location(const Context& context, const AllocationRecord& record) {
    const AllocationRecord& owner = record.block ? record : *record.parent;
    const std::uint64_t offset = record.block ? record.offset : owner.offset + record.offset;
    return make_location(context.core.settings.types, *owner.block, offset);
}

}  // namespace

Status attach_label(Context& context, LabelSlot& slot, Event event, TagState* tag) {
    Label* label =
        context.records_origins ? create_origin_label(context, tag) : get_shared_label(context, tag);
    if (!label) return Error::out_of_host_memory;
    slot.store(label, std::memory_order_release);
    const bool exceeds_budget = tag && tag->add_allocation(event.size);
    notify_with_label(context, event, label);
    if (exceeds_budget) tag->notify_budget_exceeded();  // last, so that the events that it causes follow
    return {};
}

void release_label(Context& context, Label* label, Event event) {
    if (label->tag) label->tag->remove_allocation(event.size);
    notify_with_label(context, event, label);
    if (label->has_origin) context.get_host().destroy(label);
}

void replace_tag(Context& context, LabelSlot& slot, std::unique_lock<Lock> lock, Event event, TagRef tag) {
    Label* label = slot.load(std::memory_order_relaxed);
    event.previous_tag = get_tag(label);
    event.tag = Tag(tag.state);
    if (event.tag == event.previous_tag) return;
    if (get_origin(label)) {
        label->tag = tag.state;
    } else {
        slot.store(get_shared_label(context, tag.state), std::memory_order_release);
    }
    // Under the lock, so that a later change or free of the object subtracts only what has been added.
    if (event.previous_tag) event.previous_tag.state->remove_allocation(event.size);
    const bool exceeds_budget = tag.state && tag.state->add_allocation(event.size);
    lock.unlock();
    context.events.notify_listeners(event);
    if (exceeds_budget) tag.state->notify_budget_exceeded();
}

Event make_record_event(const Context& context, EventType type, const AllocationRecord& record) {
    // A concurrent move may be writing the `block` of a movable record.
    const bool is_alias = !record.is_movable && !record.block;
    return context.events.make_event(type, is_alias ? ObjectType::alias : ObjectType::allocation, &record,
                                     record.size);
}

Event make_lifetime_event(const Context& context, EventType type, const AllocationRecord& record) {
    Event event = make_record_event(context, type, record);
    if (!record.block) event.parent_id = to_object_id(record.parent);
    event.location = get_location(context, record);
    event.name = record.name;
    return event;
}

void notify_moved(const Context& context, const AllocationRecord& record, const AllocationRecord& from,
                  const AllocationRecord& to) {
    if (!context.events.has_listeners()) return;
    const EventType type = from.block->type == to.block->type ? EventType::move : EventType::migrate;
    Event event = make_record_event(context, type, record);
    event.previous_location = get_location(context, from);
    event.location = get_location(context, to);
    context.events.notify_listeners(event);
}

}  // namespace ashlar::detail
