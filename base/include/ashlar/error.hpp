#pragma once

#include <cstdint>

namespace ashlar {

/// Why a call failed. It has changed nothing, unless its header says so. `describe` has the meaning of each.
enum class Error : std::uint8_t {
    none,

    // Invalid arguments or state.
    zero_size,
    bad_alignment,
    size_overflow,
    out_of_range,
    not_allocated,
    unknown_span,
    span_in_use,
    unsupported,
    missing_handle,
    missing_function,
    feature_not_enabled,
    no_memory_type,
    only_exported_types,
    wrong_memory_type,
    bad_pool_options,
    bad_fraction,
    needs_dedicated_memory,
    not_mappable,
    not_mapped,
    too_many_users,
    not_exportable,
    bad_timeline,
    clock_backwards,
    clock_ahead,
    clock_stopped,
    pass_open,
    no_open_pass,
    sparse_resource,
    moving,
    bad_stride,
    missing_data,
    missing_usage,
    wrong_allocator,
    wrong_size,
    bad_resume,
    unsupported_format,
    bad_aspect,
    bad_layout,
    partial_block,
    needs_consumer_queue,
    exceeds_staging,
    not_ready,

    // Resource exhaustion.
    no_space,
    pool_full,
    staging_full,
    fragmented,
    over_budget,
    out_of_device_memory,
    out_of_host_memory,
    too_many_objects,
    map_failed,

    // Other driver errors.
    invalid_external_handle,
    invalid_capture_address,
    device_lost,
    driver_failure,

    // A check found corruption.
    broken_invariant,
    margin_overwritten,

    // A callback made a call that can't run inside it.
    nested_call,

    // The request uses Vulkan in a way that the allocator does not support.
    requirements_unavailable,
    unknown_structure,
    missing_allocate_flags,

    // An aliasing problem or a render graph is invalid.
    bad_lifetime,

    // A call of `Residency` is invalid.
    not_movable,
    residency_exists,
};

/// One sentence that names the cause. The text is static.
const char* describe(Error error);

}  // namespace ashlar
