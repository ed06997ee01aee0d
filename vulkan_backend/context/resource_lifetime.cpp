#include "vulkan_backend/context/resource_lifetime.hpp"

#include "allocator/core/slow_path.hpp"
#include "vulkan_backend/context/debug_checks.hpp"
#include "vulkan_backend/context/leak_report.hpp"
#include "vulkan_backend/context/recreate_info.hpp"

namespace ashlar::detail {
namespace {

void release_ownership(Context& context, AllocationRecord& record, bool defer) {
    if (!record.is_movable || context.core.try_retire(record)) retire_record(context, record, defer);
}

void detach_record_label(Context& context, AllocationRecord& record) {
    Label* label = record.label.load(std::memory_order_relaxed);
    if (!label) return;
    if (!context.has_observers) return detach_shared_label(record.label, *label, record.size);
    {
        const auto lock = context.core.lock_record(record);  // a walk may be reading the label
        record.label.store(nullptr, std::memory_order_relaxed);
    }
    release_label(context, label, make_lifetime_event(context, EventType::free, record));
}

/// The label is attached by the last step that can fail, so a failed allocation sends no event.
ASHLAR_NOINLINE Status initialize_name_and_observers(Context& context, AllocationRecord& record,
                                                     const char* name, TagState* tag) {
    ASHLAR_TRY(CallbackScope::check_depth());
    if (name) ASHLAR_TRY(context.set_name(record, name));
    if (!context.has_observers) {
        attach_shared_label(record.label, record.size, tag);
        return {};
    }
    record.needs_cleanup.store(true, std::memory_order_relaxed);
    ASHLAR_TRY(fill_new_allocation(context, record));
    ASHLAR_TRY(
        attach_label(context, record.label, make_lifetime_event(context, EventType::allocate, record), tag));
    context.events.notify_allocated({context, record});
    return {};
}

void destroy_record(Context& context, AllocationRecord& record) {
    if (context.has_observers && record.block && !record.is_move_destination) {
        context.core.try_retire(record);  // so that the hook cannot free it again or bind to it
        context.events.notify_freed({context, record});
        fill_freed_allocation(context, record);
    }
    detach_record_label(context, record);
    AllocationRecord* const parent = record.parent;
    if (parent) {
        const auto lock = context.core.lock_record(record);  // a dump may be listing the aliases
        record.parent = nullptr;
    }
    context.driver.destroy(record.kind, record.resource);
    clean_up_record(context, record);
    static_cast<void>(context.core.free(record));
    if (!parent) return;
    static_cast<void>(context.core.unpin(*parent));
    release_record_reference(context, *parent);
}

void destroy_leaked_records(Context& context, bool aliases_only, bool are_reported) {
    const auto destroy_if_leaked = [&](AllocationRecord& record) {
        if (!record.has_owner() || (aliases_only && !record.parent)) return;
        if (!are_reported) context.events.report_problem("leaked", {context, record});
        if (!record.has_owner()) return;  // the hook has dropped it
        // Its handle may be dropped at any later time, and then only releases this reference.
        record.is_leaked = record.has_handle && !record.is_owner_released();
        if (record.is_leaked) context.add_reference();
        destroy_record(context, record);
    };
    Inspector(context.core).for_each_record(destroy_if_leaked);
}

}  // namespace

ASHLAR_NOINLINE Result<AllocationRecord*> allocate_slow_path(Context& context,
                                                             const AllocationRequest& request,
                                                             Failure failure) {
    if (!SlowPath::is_retryable(failure)) return failure;
    if (request.options.memory_next) return allocate_with_memory_next(context.core, context.driver, request);
    return context.core.allocate(request);
}

ASHLAR_COLD Failure cancel_allocation(Context& context, AllocationRecord& record, Failure failure) {
    clean_up_record(context, record);
    static_cast<void>(context.core.free(record));
    return failure;
}

Status initialize_record_slow_path(Context& context, AllocationRecord& record, const char* name, TagRef tag) {
    ASHLAR_TRY(check_tag(context, tag));
    TagState* resolved_tag = resolve_tag(context, tag);
    if (name || context.has_observers)
        return initialize_name_and_observers(context, record, name, resolved_tag);
    attach_shared_label(record.label, record.size, resolved_tag);
    return {};
}

Status drop_record_slow_path(Context& context, AllocationRecord& record, bool defer) {
    if (std::exchange(record.is_leaked, false)) {
        context.release_reference();
        return {};
    }
    if (!record.has_owner() || record.is_owner_released()) return Error::not_allocated;
    if (record.reference_count.load(std::memory_order_acquire) != 0) {
        if (defer) mark_record_used(context, record);
        if (record.reference_count.fetch_or(AllocationRecord::owner_released_flag) != 0) return {};
    }
    release_ownership(context, record, defer);
    return {};
}

void add_record_reference(AllocationRecord& record) {
    record.needs_cleanup.store(true, std::memory_order_relaxed);
    record.reference_count.fetch_add(1);
}

void release_record_reference(Context& context, AllocationRecord& record) {
    if (record.reference_count.fetch_sub(1) == (AllocationRecord::owner_released_flag | 1))
        release_ownership(context, record, false);
}

void mark_record_used(const Context& context, AllocationRecord& record) {
    const Epoch now = context.epochs.get_current_epoch();
    Epoch last_use = record.last_use_epoch.load(std::memory_order_relaxed);
    while (last_use < now && !record.last_use_epoch.compare_exchange_weak(last_use, now)) {
    }
}

void retire_record(Context& context, AllocationRecord& record, bool defer) {
    if (defer) return context.core.defer(record);
    const Epoch last_move_epoch = record.recreate_info ? record.recreate_info->last_move_epoch.load() : 0;
    if (!context.epochs.defer_until(record, (std::max)(record.last_use_epoch.load(), last_move_epoch)))
        destroy_record(context, record);
}

void destroy_records(Context& context, RecordQueue records) {
    while (AllocationRecord* record = records.pop()) destroy_record(context, *record);
}

void clean_up_record(Context& context, AllocationRecord& record) {
    if (!record.needs_cleanup.load(std::memory_order_relaxed)) return;
    record.needs_cleanup.store(false, std::memory_order_relaxed);
    record.reference_count.store(0, std::memory_order_relaxed);
    record.last_use_epoch.store(0, std::memory_order_relaxed);
    // A visitor of `Allocator::walk` may be reading these fields.
    auto lock = context.core.lock_record(record);
    const std::uint16_t map_count = record.map_count.exchange(0);
    RecreateInfo* recreate_info = std::exchange(record.recreate_info, nullptr);
    char* name = std::exchange(record.name, nullptr);
    lock.unlock();
    if (map_count != 0) context.memory.unmap(record, map_count);
    if (recreate_info) recycle_recreate_info(*recreate_info, record.kind);
    context.get_host().destroy(name);
}

Result<AllocationRecord*> create_alias_record(Context& context, AllocationRecord& parent, ResourceKind kind,
                                              AllocationRecord::Resource resource, std::uint64_t offset,
                                              std::uint64_t size) {
    if (context.events.has_listeners()) ASHLAR_TRY(CallbackScope::check_depth());
    AllocationRecord* record = context.core.allocate_alias_record(kind);
    if (!record) return Error::out_of_host_memory;
    record->initialize_resource_fields(resource, 0, 0, false);
    record->initialize_owner_fields({});
    record->parent = &parent;
    record->offset = offset;
    record->size = size;
    if (context.has_observers) {
        const Status status = attach_label(
            context, record->label, make_lifetime_event(context, EventType::allocate, *record), nullptr);
        if (!status) {
            record->parent = nullptr;
            static_cast<void>(context.core.free(*record));
            return status.get_failure();
        }
    }
    record->needs_cleanup.store(true, std::memory_order_relaxed);
    add_record_reference(parent);
    return record;
}

void destroy_remaining_records(Context& context) {
    const auto destroy_pending = [&] {
        do {
            destroy_records(context, context.epochs.drain());
        } while (context.core.has_deferred());  // a hook has dropped further handles
    };
    destroy_pending();
    const bool are_reported = report_leaks(context);
    // The `free` events of leaked slices precede those of their buffers.
    while (SliceSource* source = context.slice_sources.get_oldest()) {
        context.unregister_slice_source(*source);
        source->release_labels();
    }
    // Aliases first, since they hold references to their parents.
    for (const bool aliases_only : {true, false}) {
        destroy_leaked_records(context, aliases_only, are_reported);
        destroy_pending();
    }
}

}  // namespace ashlar::detail
