#pragma once

#include "vulkan_backend/transfer/staged_write.hpp"

namespace ashlar::detail {

/// The data of the pending writes that may be recorded with vkCmdUpdateBuffer, which takes less GPU time than
/// a region of vkCmdCopyBuffer. The driver reads that data, so it is kept in host memory: staging memory may
/// be write-combined. Each write also has a staging range, which is filled only if the write is merged or
/// trimmed.
class InlineUpdates {
public:
    /// If `update_buffer` is null, no write is eligible.
    InlineUpdates(const HostMemory& host, PFN_vkCmdUpdateBuffer update_buffer)
        : host_(host), update_buffer_(update_buffer), updates_(host), data_(host) {}

    /// vkCmdUpdateBuffer-dstOffset-00036 and -dataSize-00038 require multiples of 4.
    bool is_eligible(std::uint64_t offset, std::uint64_t size) const {
        return update_buffer_ && size <= max_update_size && (offset | size) % 4 == 0 &&
               used_bytes_ + size <= max_total_bytes;
    }
    /// Allocates the host memory for one `add`, and returns the index that it will use.
    Result<std::uint32_t> reserve(std::size_t size);
    void add(const std::byte* data, std::size_t size, std::byte* staging_data);

    /// Records `piece` and returns true, if it is the whole of an added write. Its offsets are block offsets.
    bool try_record(VkCommandBuffer commands, const StagedWrite& piece);
    /// Copies the data that was not recorded to its staging ranges, and removes all writes.
    void stage_remaining();
    /// No write may be pending.
    void release_memory() { *this = InlineUpdates(host_, update_buffer_); }

private:
    /// The data passes through the command buffer, so larger writes are faster as copies.
    static constexpr std::uint64_t max_update_size = 4 * kib;
    /// Bounds the host memory here and in the command buffer.
    static constexpr std::uint64_t max_total_bytes = 16 * mib;

    struct Update {
        std::byte* staging_data;  // null once it is recorded
        std::size_t data_offset;
        std::size_t size;
    };

    HostMemory host_;
    PFN_vkCmdUpdateBuffer update_buffer_;
    HostArray<Update> updates_;
    HostArray<std::byte> data_;
    std::size_t used_bytes_ = 0;
};

}  // namespace ashlar::detail
