#include "vulkan_backend/transfer/transfer_reference.hpp"

#include "vulkan_backend/buffers/slice_pool_state.hpp"
#include "vulkan_backend/context/recreate_info.hpp"
#include "vulkan_backend/context/resource_lifetime.hpp"

namespace ashlar::detail {

TransferReference::TransferReference(const AllocationView& resource, SliceNode* slice)
    : resource_(resource), slice_(slice) {
    if (slice_) {
        slice_->pool->add_reference(*slice_);
    } else {
        add_record_reference(*resource_.record());
    }
}

TransferReference& TransferReference::operator=(TransferReference&& other) noexcept {
    std::swap(resource_, other.resource_);
    std::swap(slice_, other.slice_);
    std::swap(is_pinned_, other.is_pinned_);
    return *this;
}

TransferReference::~TransferReference() {
    if (!resource_) return;
    if (is_pinned_) static_cast<void>(resource_.context()->core.unpin(*resource_.record()));
    if (slice_) {
        slice_->pool->release_reference(*slice_);
    } else {
        release_record_reference(*resource_.context(), *resource_.record());
    }
}

void TransferReference::mark_recorded() const {
    if (slice_) return slice_->pool->mark_used(*slice_);
    mark_record_used(*resource_.context(), *resource_.record());
}

void TransferReference::set_queue_family(std::uint32_t family) const {
    AllocationRecord& record = *resource_.record();
    if (!record.recreate_info) return;
    const auto lock = resource_.context()->core.lock_record(record);
    record.recreate_info->queue_family = family;
}

Status TransferReference::pin() {
    ASHLAR_TRY(resource_.context()->pin_if_not_moving(*resource_.record()));
    is_pinned_ = true;
    return {};
}

}  // namespace ashlar::detail
