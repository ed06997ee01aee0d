#pragma once

#include <ashlar/slices.hpp>

#include "vulkan_backend/context/context.hpp"

namespace ashlar::detail {

/// Keeps a resource or a slice alive while a transfer is pending.
class TransferReference {
public:
    TransferReference(const AllocationView& resource, SliceNode* slice);
    TransferReference(TransferReference&& other) noexcept
        : resource_(std::exchange(other.resource_, {})), slice_(other.slice_), is_pinned_(other.is_pinned_) {}
    TransferReference& operator=(TransferReference&& other) noexcept;
    ~TransferReference();

    /// Pins the resource until this reference is released. Fails with `moving` during a move.
    Status pin();
    /// Delays the resource's destruction until the current epoch completes.
    void mark_recorded() const;
    /// Records that `family` now owns the resource.
    void set_queue_family(std::uint32_t family) const;
    bool refers_to(const AllocationView& resource, const SliceNode* slice) const {
        return resource_ == resource && slice_ == slice;
    }

private:
    AllocationView resource_;
    SliceNode* slice_;
    bool is_pinned_ = false;
};

}  // namespace ashlar::detail
