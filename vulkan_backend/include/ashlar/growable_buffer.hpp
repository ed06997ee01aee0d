#pragma once

#include <ashlar/defragmenter.hpp>
#include <ashlar/detail/xlib_status.hpp>
#include <ashlar/slices.hpp>

namespace ashlar {

struct GrowableBufferOptions {
    /// TRANSFER_SRC and TRANSFER_DST are added.
    VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    std::uint64_t initial_capacity = 64 * kib;
    /// If not 0, the buffer is sparse: it reserves this many bytes of addresses, and grows without a copy or
    /// a new handle. That needs `Features::sparse_residency_buffer`.
    std::uint64_t sparse_capacity = 0;
    /// A sparse buffer commits multiples of this, rounded up to the device's sparse block size.
    std::uint64_t sparse_page_size = 16 * mib;

    // As in `AllocationOptions`. The intent is `gpu`.
    MemoryFlags flags;
    OverBudget over_budget = OverBudget::spill;
    float priority = default_priority;
    const char* name = nullptr;
    TagRef tag;
};

/// A buffer that keeps its contents as it grows. `Uploader` and `Readback` take it in place of a `Buffer`,
/// except an uploader on a transfer queue, and their pending transfers follow it. It is dropped as a `Buffer`
/// is, and is not moved by defragmentation or residency.
///
/// One thread uses it at a time, but not while another records transfers of it. It must not outlive its
/// allocator. The accessors of an empty one return null or 0.
class GrowableBuffer {
public:
    using OnMoved = Defragmenter::OnMoved;

    static Result<GrowableBuffer> create(Allocator& allocator, const GrowableBufferOptions& options = {},
                                         SourceLocation call_site = SourceLocation::get_current());
    GrowableBuffer();
    GrowableBuffer(GrowableBuffer&& other) noexcept;
    GrowableBuffer& operator=(GrowableBuffer&& other) noexcept;
    ~GrowableBuffer();
    explicit operator bool() const { return state_ != nullptr; }

    /// Makes `get_capacity()` at least `size`. The added bytes are undefined. If it fails, nothing has
    /// changed.
    ///
    /// It doubles the capacity if memory allows, records barriers and a copy, and calls `on_moved`. The rules
    /// for `commands` are those of `Defragmenter::step`, but the commands must be submitted.
    ///
    /// A sparse buffer adds pages instead, at least an eighth of its capacity if memory allows. It records
    /// nothing, so `commands` may be null.
    Status reserve(VkCommandBuffer commands, std::uint64_t size, OnMoved on_moved);

    /// The pages that `create` and `reserve` have added, valid until the next `reserve`. Pass them to
    /// vkQueueBindSparse unless `bindCount` is 0, and make the work that uses them wait on its semaphore.
    VkSparseBufferMemoryBindInfo get_pending_binds() const;
    /// Call it once they are submitted.
    void clear_pending_binds();

    VkBuffer get_handle() const;
    std::uint64_t get_capacity() const;
    /// 0 without SHADER_DEVICE_ADDRESS usage.
    VkDeviceAddress get_device_address() const;
    /// Valid until the next `reserve`.
    operator BufferRef() const;

private:
    class State;
    Owned<State> state_;
};

}  // namespace ashlar
