#include <ashlar/error.hpp>

namespace ashlar {

const char* describe(Error error) {
    // clang-format off
    switch (error) {
        case Error::none: return "no error";
        case Error::zero_size: return "the size is zero";
        case Error::bad_alignment: return "the alignment is not a power of two, or the offset does not meet it";
        case Error::size_overflow: return "the size or alignment is above 2^62, so offsets could overflow";
        case Error::out_of_range: return "the offset and size reach outside the allocation";
        case Error::not_allocated: return "nothing is allocated there: the handle is empty, or was freed already";
        case Error::unknown_span: return "there is no such span";
        case Error::span_in_use: return "the span still holds ranges";
        case Error::unsupported: return "the placement algorithm does not support this request";
        case Error::missing_handle: return "a required Vulkan handle is null";
        case Error::missing_function: return "a required Vulkan function was neither supplied nor found";
        case Error::feature_not_enabled: return "the request needs a Vulkan feature that the allocator was not told of";
        case Error::no_memory_type: return "no memory type has the required flags and accepts the resource";
        case Error::only_exported_types: return "the library's own buffers need a suitable memory type that is not among export_types";
        case Error::wrong_memory_type: return "the memory type of the pool or allocation does not suit the resource";
        case Error::bad_pool_options: return "the pool's maximum block count is 0, or below its minimum";
        case Error::bad_fraction: return "a priority or share is not between 0 and 1";
        case Error::needs_dedicated_memory: return "the resource needs dedicated memory that the pool or options rule out, or the memory is dedicated to another";
        case Error::not_mappable: return "the memory is not host-visible";
        case Error::not_mapped: return "there is no map or pin to undo";
        case Error::too_many_users: return "the allocation is mapped or pinned too many times at once";
        case Error::not_exportable: return "the memory was not allocated for export with that handle type";
        case Error::bad_timeline: return "the timeline or its value is invalid";
        case Error::clock_backwards: return "a clock value is lower than the one reported before";
        case Error::clock_ahead: return "the completed work is ahead of the work being recorded";
        case Error::clock_stopped: return "this runs on the allocator's clock: call advance first";
        case Error::pass_open: return "the previous defragmentation pass has not ended";
        case Error::no_open_pass: return "there is no defragmentation pass or step to end or roll back";
        case Error::sparse_resource: return "a sparse resource is not bound whole: allocate pages for it";
        case Error::moving: return "the resource is being moved; try again when that work has completed";
        case Error::bad_stride: return "the stride is 0, or above 2^32";
        case Error::missing_data: return "the pointer to the data is null";
        case Error::missing_usage: return "a required usage flag is missing";
        case Error::wrong_allocator: return "the resource belongs to another allocator";
        case Error::wrong_size: return "the data's size is not that of the image region, or of whole mip levels";
        case Error::bad_resume: return "resume_at must be 0 or the Upload::taken value of an earlier call with the same data";
        case Error::unsupported_format: return "the image is multisampled, or its format has planes or is unknown";
        case Error::bad_aspect: return "the region must name one aspect that the image's format has";
        case Error::bad_layout: return "the image can't take that layout: an initial or unknown layout, one of another aspect, or SHADER_READ_ONLY_OPTIMAL without SAMPLED usage";
        case Error::partial_block: return "the region cuts through a compressed block, or through the queue's transfer granularity";
        case Error::needs_consumer_queue: return "a queue without graphics can't copy depth or stencil, and a transfer queue can't write an image that the consumer's queue owns";
        case Error::exceeds_staging: return "the smallest piece of this upload is larger than the cap on staging";
        case Error::not_ready: return "the copy has not been recorded, or the clock has not passed it";
        case Error::not_movable: return "the resource can't migrate: it is not movable, or is pinned, mapped, in a pool, meant for host memory or owned by another queue family";
        case Error::residency_exists: return "the allocator has a Residency already";
        case Error::no_space: return "no free range fits the request";
        case Error::pool_full: return "no block of the pool has room, and it may not get another";
        case Error::staging_full: return "staging is at its cap: resume the upload in a later frame";
        case Error::fragmented: return "out of device memory, but enough is free in scattered holes: compaction would help";
        case Error::over_budget: return "the request would exceed the heap's budget";
        case Error::out_of_device_memory: return "out of device memory";
        case Error::out_of_host_memory: return "out of host memory";
        case Error::too_many_objects: return "the device's limit on memory objects is reached";
        case Error::map_failed: return "the driver could not map the memory";
        case Error::invalid_external_handle: return "the driver refused the external handle";
        case Error::invalid_capture_address: return "the driver refused the opaque capture address";
        case Error::device_lost: return "the device is lost";
        case Error::driver_failure: return "the driver refused the call";
        case Error::broken_invariant: return "the allocator's own records are inconsistent";
        case Error::margin_overwritten: return "something wrote past the end of an allocation";
        case Error::nested_call: return "the call is not possible inside this callback";
        case Error::requirements_unavailable: return "the memory requirements of an Android hardware buffer or QNX screen buffer image can't be queried before binding";
        case Error::unknown_structure: return "memory_next has an unknown structure before its VkMemoryAllocateFlagsInfo or VkImportMemoryFdInfoKHR";
        case Error::missing_allocate_flags: return "the memory lacks a VkMemoryAllocateFlags bit that the resource requires";
        case Error::bad_lifetime: return "a lifetime ends before it begins, or a conflict does not name two different items";
    }
    // clang-format on
    return "unknown error";
}

}  // namespace ashlar
