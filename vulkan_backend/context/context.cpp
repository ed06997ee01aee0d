#include "vulkan_backend/context/context.hpp"

#include "vulkan_backend/context/labels.hpp"
#include "vulkan_backend/context/recreate_info.hpp"
#include "vulkan_backend/context/resource_lifetime.hpp"

namespace ashlar::detail {

bool Context::options_allow_moving(const AllocationOptions& options) const {
    const PoolState* pool = options.pool.state;
    const bool may_be_shared =
        exported_types != 0 || (pool && (pool->options.export_types != 0 || pool->options.memory_next));
    return options.movable && !options.may_alias && !may_be_shared &&
           (!should_keep_mapped(options) || options.move_despite.mapping);
}

Status Context::set_name(AllocationRecord& record, const char* name) {
    char* copy = nullptr;
    if (name) {
        copy = copy_string(get_host(), name).release();
        if (!copy) return Error::out_of_host_memory;
        record.needs_cleanup.store(true, std::memory_order_relaxed);
    }
    {
        const auto lock = core.lock_record(record);  // `Allocator::walk` may be reading the name
        std::swap(record.name, copy);
    }
    driver.set_debug_name(record, record.name);
    get_host().destroy(copy);
    if (events.has_listeners() && record.get_state() != AllocationRecord::State::initializing) {
        Event event = make_record_event(*this, EventType::rename, record);
        event.name = record.name;
        events.notify_listeners(event);
    }
    return {};
}

bool Context::is_in_flight(const AllocationRecord& record) const {
    return record.recreate_info && !epochs.is_epoch_complete(record.recreate_info->last_move_epoch);
}

Status Context::pin_if_not_moving(AllocationRecord& record) {
    ASHLAR_TRY(core.pin(record));
    if (!is_in_flight(record)) return {};
    static_cast<void>(core.unpin(record));
    return Error::moving;
}

void Context::register_slice_source(SliceSource& source) {
    const Guard guard(registry_lock);
    source.is_registered = true;
    slice_sources.push(source);
}

void Context::unregister_slice_source(SliceSource& source) {
    const Guard guard(registry_lock);
    if (std::exchange(source.is_registered, false)) slice_sources.remove(source);
}

void Context::shut_down() {
    core.begin_shutdown();
    destroy_remaining_records(*this);
    core.shut_down();
    is_shut_down_ = true;
    release_reference();
}

}  // namespace ashlar::detail
