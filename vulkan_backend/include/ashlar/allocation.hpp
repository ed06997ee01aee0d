// Allocations, buffers and images.
//
// Threads: any thread may drop a handle, and several may use one at once, except to drop it, rename it, or
// set its tag or user data. A movable resource's memory, offset and Vulkan handle change in
// `Defragmenter::step`, `Residency::step` and `Compactor::end_pass`: read them on that thread, or while the
// resource is pinned.
#pragma once

#include <ashlar/detail/block.hpp>
#include <ashlar/detail/xlib_status.hpp>
#include <ashlar/origin.hpp>
#include <ashlar/result.hpp>
#include <ashlar/statistics.hpp>
#include <ashlar/tag.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace ashlar {

class AllocationView;

namespace detail {
class Context;
Status set_allocation_tag(const AllocationView& allocation, TagRef tag);
}  // namespace detail

/// A non-owning reference to an allocation. The accessors of an empty view return null or 0.
class AllocationView {
public:
    AllocationView() = default;
    AllocationView(detail::Context& context, detail::AllocationRecord& record)
        : context_(&context), record_(&record) {}

    explicit operator bool() const { return record_ != nullptr; }
    bool operator==(const AllocationView& other) const { return record_ == other.record_; }
    bool operator!=(const AllocationView& other) const { return record_ != other.record_; }

    VkDeviceMemory memory() const { return block().memory; }
    std::uint64_t offset() const { return record_ ? record_->offset : 0; }
    /// What the driver requires, which may be more than a buffer's size. Moves and uploads don't preserve the
    /// excess bytes.
    std::uint64_t size() const { return record_ ? record_->size : 0; }
    /// The size that a buffer was created with, else 0.
    std::uint64_t buffer_size() const { return record_ ? record_->buffer_size : 0; }
    BlockInfo block() const { return record_ && record_->block ? record_->block->get_info() : BlockInfo{}; }
    VkMemoryPropertyFlags memory_flags() const;

    ResourceKind kind() const { return record_ ? record_->kind : ResourceKind::unknown; }
    /// Null if the allocation has no resource of that kind.
    VkBuffer buffer() const { return kind() == ResourceKind::buffer ? record_->resource.buffer : VkBuffer{}; }
    VkImage image() const { return kind() > ResourceKind::buffer ? record_->resource.image : VkImage{}; }

    /// False if it was not created movable, or is of a kind that cannot move.
    bool is_movable() const { return record_ && record_->is_movable; }
    /// Tells `Residency` that this frame uses the resource. Any thread may call it, also during a step. It is
    /// one relaxed store; the first call for a resource in host memory also queues its promotion.
    void mark_used() const;
    const char* name() const { return record_ ? record_->name : nullptr; }
    void* user_data() const { return record_ ? record_->user_data.load() : nullptr; }
    Tag get_tag() const;
    /// Null without `AllocatorOptions::record_origins`.
    const Origin* get_origin() const;

    /// The first byte while it is mapped, else null.
    std::byte* data() const { return record_ ? detail::get_mapped_address(*record_) : nullptr; }
    /// Makes writes through a pointer visible to the device. Free on coherent memory.
    Status flush(std::uint64_t offset = 0, std::uint64_t size = VK_WHOLE_SIZE) const;
    /// Makes the device's writes visible through a pointer. Free on coherent memory.
    Status invalidate(std::uint64_t offset = 0, std::uint64_t size = VK_WHOLE_SIZE) const;

    /// Copy to and from host-visible memory, mapped or not, and flush or invalidate if it is non-coherent.
    /// They don't wait for the GPU, and fail with `moving` in an open move list, or while the copy that moved
    /// a buffer or image may still run.
    Status write(const void* source, std::uint64_t size, std::uint64_t offset = 0) const;
    Status read(void* destination, std::uint64_t size, std::uint64_t offset = 0) const;

    /// For the layers built on these handles.
    detail::Context* context() const { return context_; }
    detail::AllocationRecord* record() const { return record_; }

protected:
    detail::Context* context_ = nullptr;
    detail::AllocationRecord* record_ = nullptr;
};

/// An allocation without an owning handle, for storage where no destructor runs.
struct ReleasedAllocation {
    detail::AllocationRecord* record = nullptr;
    std::uint8_t generation = 0;
};

/// Owns a range of memory, and the resource that was created in it.
class Allocation : public AllocationView {
public:
    Allocation() = default;
    Allocation(detail::Context& context, detail::AllocationRecord& record) : AllocationView(context, record) {
        record.has_handle = true;
    }
    Allocation(Allocation&& other) noexcept : AllocationView(other) { other.record_ = nullptr; }
    Allocation& operator=(Allocation&& other) noexcept {
        Allocation previous(std::move(other));
        std::swap(context_, previous.context_);
        std::swap(record_, previous.record_);
        return *this;
    }
    ~Allocation() { reset(); }

    /// Drops it now.
    void reset() {
        if (record_) drop(*context_, *std::exchange(record_, nullptr));
    }
    /// Releases ownership. `Allocator::adopt` restores it.
    [[nodiscard]] ReleasedAllocation release();

    /// Maps nest, also on top of `AllocationOptions::mapped`. Dropping a mapped allocation is fine.
    Result<std::byte*> map() const;
    Status unmap() const;

    /// A pinned allocation does not move. Pins nest. Fails with `moving` if it is in an open move list.
    Status pin() const;
    Status unpin() const;

    /// This, `set_queue_family` and `Image::set_layout` fail with `moving` in an open move list.
    Status set_name(const char* name);
    void set_user_data(void* user_data) {
        if (record_) record_->user_data.store(user_data, std::memory_order_release);
    }
    /// An empty `tag` removes the current one.
    Status set_tag(TagRef tag) { return detail::set_allocation_tag(*this, tag); }
    /// The family that owns a movable resource, if not `AllocatorOptions::queue_family`. Only a defragmenter
    /// of that family moves it.
    Status set_queue_family(std::uint32_t family);

    /// A new file descriptor for the whole VkDeviceMemory, which the caller closes.
    Result<int> export_fd(VkExternalMemoryHandleTypeFlagBits type) const;

private:
    static void drop(detail::Context& context, detail::AllocationRecord& record);
};

class Buffer : public Allocation {
public:
    using Allocation::Allocation;

    VkBuffer handle() const { return buffer(); }
    /// The buffer has SHADER_DEVICE_ADDRESS usage.
    Result<VkDeviceAddress> device_address() const;
};

class Image : public Allocation {
public:
    using Allocation::Allocation;

    VkImage handle() const { return image(); }
    /// States the layout that all subresources are in whenever a defragmentation step runs; a move restores
    /// it. With UNDEFINED, as at first, or PREINITIALIZED, the image does not move.
    Status set_layout(VkImageLayout layout);
};

/// Owns a buffer or image in memory that something else owns, and keeps that memory alive.
template <class Handle>
class Alias {
public:
    Alias() = default;
    Alias(Allocation owner, Handle handle) : owner_(std::move(owner)), handle_(handle) {}

    explicit operator bool() const { return static_cast<bool>(owner_); }
    Handle handle() const { return owner_ ? handle_ : Handle{}; }
    void reset() { owner_.reset(); }
    /// Copied. Shown in dumps, and given to VK_EXT_debug_utils.
    Status set_name(const char* name) { return owner_.set_name(name); }
    const char* get_name() const { return owner_.name(); }
    /// Adds the resource's size to `tag`, in addition to any tag of its memory. No `TagScope` applies.
    Status set_tag(TagRef tag) { return owner_.set_tag(tag); }

private:
    Allocation owner_;  // has no range
    Handle handle_{};
};

}  // namespace ashlar
