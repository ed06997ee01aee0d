// The lifetime of an allocation record: allocation, references, deferred destruction and leak reports.
#pragma once

#include "vulkan_backend/context/labels.hpp"
#include "vulkan_backend/memory/memory_import.hpp"

namespace ashlar::detail {

/// Creates a record in state `initializing` that owns `resource`, has no range, and takes over the caller's
/// pin on `parent`. The resource occupies `size` bytes at `offset` in `parent`.
Result<AllocationRecord*> create_alias_record(Context& context, AllocationRecord& parent, ResourceKind kind,
                                              AllocationRecord::Resource resource, std::uint64_t offset,
                                              std::uint64_t size);

/// Keeps a record alive for a pending transfer or an alias after its owner drops it. It does not pin it.
void add_record_reference(AllocationRecord& record);
void release_record_reference(Context& context, AllocationRecord& record);
/// Delays the destruction of a referenced record until the current epoch completes.
void mark_record_used(const Context& context, AllocationRecord& record);

/// Destroys a record when its last use completes, or with `defer` when the current epoch does.
void retire_record(Context& context, AllocationRecord& record, bool defer);
void destroy_records(Context& context, RecordQueue records);
/// For the shutdown: destroys the deferred records, then reports and destroys the leaked ones.
void destroy_remaining_records(Context& context);

// The out-of-line parts of the functions below.
/// `failure` is that of the fast path.
Result<AllocationRecord*> allocate_slow_path(Context& context, const AllocationRequest& request,
                                             Failure failure = Error::no_space);
Failure cancel_allocation(Context& context, AllocationRecord& record, Failure failure);
Status initialize_record_slow_path(Context& context, AllocationRecord& record, const char* name, TagRef tag);
Status drop_record_slow_path(Context& context, AllocationRecord& record, bool defer);
void clean_up_record(Context& context, AllocationRecord& record);

/// How `allocate_record` calls the core: by default out of line, which keeps the code small.
struct OutOfLinePath {
    Result<AllocationRecord*> allocate(Context& context, const AllocationRequest& request) const {
        return allocate_slow_path(context, request);
    }
};

/// For the entry points that programs call most. `get_options` returns the request's options again, so that
/// the fast path need not keep them in memory.
template <class GetOptions>
struct InlinePath {
    ASHLAR_INLINE Result<AllocationRecord*> allocate(Context& context,
                                                     const AllocationRequest& request) const {
        const Result<AllocationRecord*> record = context.core.try_allocate(request);
        if (!ASHLAR_UNLIKELY(!record)) return record;
        return allocate_slow_path(context, {ResourceProperties(request), get_options()},
                                  record.get_failure());
    }

    GetOptions get_options;
};
template <class GetOptions>
InlinePath(GetOptions) -> InlinePath<GetOptions>;

/// Allocates a record and initializes it from the options. `attach(record)` sets its resource fields and may
/// bind a resource, which the record owns only on success. The caller sets the state to `live`.
template <class Attach, class Path = OutOfLinePath>
ASHLAR_INLINE Result<AllocationRecord*> allocate_record(Context& context, const AllocationRequest& request,
                                                        const Attach& attach, const Path& path = {}) {
    const AllocationOptions& options = request.options;
    if (ASHLAR_UNLIKELY(!is_power_of_two(options.min_alignment)))
        return make_failure(Error::bad_alignment, "min_alignment is {}", options.min_alignment);
    const Result<AllocationRecord*> allocated = path.allocate(context, request);
    ASHLAR_TRY(allocated);

    AllocationRecord& record = **allocated;
    record.initialize_owner_fields(options);

    Status status = attach(record);
    if (ASHLAR_UNLIKELY(status && (options.name || options.tag.state ||
                                   context.is_instrumented.load(std::memory_order_relaxed))))
        status = initialize_record_slow_path(context, record, options.name, options.tag);
    if (ASHLAR_UNLIKELY(!status)) return cancel_allocation(context, record, status.get_failure());
    if (ASHLAR_UNLIKELY(options.memory_next)) close_imported_fd(options.memory_next);
    return &record;
}

/// Releases the owner's reference. With `defer`, destruction waits for the current epoch to complete.
ASHLAR_INLINE Status drop_record(Context& context, AllocationRecord& record, bool defer) {
    // With `Context::has_observers`, each record has `needs_cleanup` set.
    if (ASHLAR_UNLIKELY(defer || record.needs_cleanup.load(std::memory_order_relaxed) || !record.has_owner()))
        return drop_record_slow_path(context, record, defer);
    if (const Label* label = record.label.load(std::memory_order_relaxed); ASHLAR_UNLIKELY(label))
        detach_shared_label(record.label, *label, record.size);
    // A movable record that owns a resource has `needs_cleanup` set. Any other has no resource to destroy,
    // and a concurrent move may be writing `resource`.
    if (!record.is_movable) context.driver.destroy(record.kind, record.resource);
    return context.core.free_inline(record);
}

}  // namespace ashlar::detail
