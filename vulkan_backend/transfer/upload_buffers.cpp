// Writes to buffers: in place where that is safe, and otherwise through a staging buffer.
#include "vulkan_backend/transfer/upload_queue.hpp"

namespace ashlar::detail {

Upload UploadQueue::write(const BufferRef& target, std::uint64_t offset, UploadData data, IdleExtent idle) {
    const std::uint64_t start = data.taken;
    // The usage is required even for an in-place write, so that code that works on one GPU works on all.
    Status status = check_resource(context_, target.buffer, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    if (status) status = data.check();
    if (status) status = check_range(offset, data.size, target.size);
    if (status && target.is_growable && family_transfer_.is_needed())
        status = make_failure(Error::needs_consumer_queue, "the target is a GrowableBuffer");
    if (!status || start == data.size) return {status.get_failure(), start};

    const AllocationRecord& record = *target.buffer.record();
    const std::uint64_t base = target.offset + offset;
    // The copy of a growth may still overwrite an in-place write, and a sparse buffer has no single mapping.
    const bool is_mappable =
        !options_.always_stage && !target.is_growable && get_memory_types().is_mappable(record.block->type);
    if (is_mappable && may_write_in_place(target, base + start, base + data.size, idle)) {
        // If the buffer is moving, or cannot be mapped or flushed, fall back to staging.
        if (target.buffer.write(data.bytes + start, data.size - start, base + start))
            return {Error::none, data.size};
    }

    // A buffer may migrate to mappable memory while this write is pending.
    const bool is_tracked = is_mappable || (record.recreate_info && context_.uses.has_residency);
    if (is_tracked && !pending_writes_.reserve_one()) return {Error::out_of_host_memory, start};
    const std::size_t count = buffers_.get_count();
    const Upload upload = stage_with_reference(
        target.buffer, target.slice, data, [&] { return stage_bytes(record, base, data); },
        [&] { buffers_.truncate(count); });
    if (is_tracked && data.taken != start) pending_writes_.add(record, base + start, base + data.taken);
    return upload;
}

bool UploadQueue::may_write_in_place(const BufferRef& target, std::uint64_t begin, std::uint64_t end,
                                     IdleExtent idle) {
    if (idle == IdleExtent::nothing) return false;
    const AllocationRecord& record = *target.buffer.record();
    const Settings& settings = context_.core.settings;
    // A flush writes whole atoms, so all of each must be idle.
    const std::uint64_t atom = settings.types.needs_flush(record.block->type) ? settings.atom_size : 1;
    const bool shares_an_atom =
        padding_for(begin, atom) != 0 || (padding_for(end, atom) != 0 && end != target.buffer.buffer_size());
    if (shares_an_atom && idle != IdleExtent::whole_buffer) return false;
    return !pending_writes_.overlaps_range(record, align_down(begin, atom), align_up(end, atom));
}

/// `offset` is the destination of the first byte of `data`.
Status UploadQueue::stage_bytes(const AllocationRecord& target, std::uint64_t offset, UploadData& data) {
    while (data.taken < data.size) {
        const std::uint64_t begin = offset + data.taken;
        const std::uint64_t remaining = data.size - data.taken;
        // Aligned copies are faster, but writes can merge only if the staging layout matches the destination.
        const std::optional<std::uint64_t> gap = buffers_.get_padding_before(target, begin);
        if (gap) staging_pool_.skip_bytes(*gap);
        const Result<StagingRange> range = staging_pool_.find_range(1, remaining, gap ? 1 : 16);
        ASHLAR_TRY(range);
        const std::uint64_t size = (std::min)(remaining, range->size);
        const StagedWrite write{&target, begin, begin + size, range->buffer->handle, range->offset};
        // A write that continues the last one shares its region, at no further cost.
        if (!gap && size == remaining && buffers_.get_inline_updates().is_eligible(begin, size))
            return add_inline_update(write, *range, data);
        // A merge cannot be undone, so only the last piece is merged: nothing can fail after it.
        if (size != remaining || !buffers_.try_merge_with_last(write)) ASHLAR_TRY(buffers_.add(write));
        data.copy_to(*range, size);
    }
    return {};
}

/// `write` covers the rest of `data`.
Status UploadQueue::add_inline_update(StagedWrite write, const StagingRange& range, UploadData& data) {
    InlineUpdates& updates = buffers_.get_inline_updates();
    const auto size = static_cast<std::size_t>(data.size - data.taken);
    const Result<std::uint32_t> index = updates.reserve(size);
    ASHLAR_TRY(index);
    write.update_index = *index;
    ASHLAR_TRY(buffers_.add(write));
    updates.add(data.bytes + data.taken, size, range.get_data());
    StagingPool::allocate(range, size);
    data.taken = data.size;
    return {};
}

}  // namespace ashlar::detail
