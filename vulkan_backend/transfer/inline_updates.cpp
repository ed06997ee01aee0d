#include "vulkan_backend/transfer/inline_updates.hpp"

#include "vulkan_backend/transfer/non_temporal_copy.hpp"

#include <cstring>

namespace ashlar::detail {

Result<std::uint32_t> InlineUpdates::reserve(std::size_t size) {
    ASHLAR_TRY(data_.grow_to(used_bytes_ + size));
    ASHLAR_TRY(updates_.reserve(updates_.size() + 1));
    return static_cast<std::uint32_t>(updates_.size());
}

void InlineUpdates::add(const std::byte* data, std::size_t size, std::byte* staging_data) {
    copy_for_device(&data_[used_bytes_], data, size, data_.size() - used_bytes_);
    updates_.push_reserved({staging_data, used_bytes_, size});
    used_bytes_ += size;
}

bool InlineUpdates::try_record(VkCommandBuffer commands, const StagedWrite& piece) {
    if (piece.update_index == StagedWrite::no_update || !piece.target) return false;
    Update& update = updates_[piece.update_index];
    if (piece.end - piece.begin != update.size) return false;
    update_buffer_(commands, piece.target->resource.buffer, piece.begin - piece.target->offset, update.size,
                   &data_[update.data_offset]);
    update.staging_data = nullptr;
    return true;
}

void InlineUpdates::stage_remaining() {
    for (const Update& update : updates_) {
        if (update.staging_data) std::memcpy(update.staging_data, &data_[update.data_offset], update.size);
    }
    updates_.clear();
    used_bytes_ = 0;
}

}  // namespace ashlar::detail
