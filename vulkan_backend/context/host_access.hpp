// Host access to an allocation's memory. The caller prevents the record from moving during a call.
#pragma once

#include "vulkan_backend/context/context.hpp"

namespace ashlar::detail {

Result<std::byte*> map(Context& context, AllocationRecord& record);
Status unmap(Context& context, AllocationRecord& record);

ASHLAR_INLINE Status check_range(std::uint64_t offset, std::uint64_t size, std::uint64_t total_size) {
    if (!ASHLAR_UNLIKELY(!range_fits(offset, size, total_size))) return {};
    return make_failure(Error::out_of_range, "offset is {} and size is {}, in a range of {} bytes", offset,
                        size, total_size);
}

enum class Direction : std::uint8_t { to_device, to_host };

/// If vkMapMemory fails, unmaps the blocks that are mapped but unused, and retries once.
ASHLAR_INLINE Status map_block(Context& context, const AllocationRecord& record) {
    const Status mapped = context.memory.map(record);
    const bool should_retry = ASHLAR_UNLIKELY(mapped.get_failure().get_driver_result() != 0) &&
                              mapped.error() != Error::device_lost && context.core.unmap_unused_blocks();
    return should_retry ? context.memory.map(record) : mapped;
}

/// Calls `use` with the address of [offset, offset + size), while that is mapped.
template <class Use>
ASHLAR_INLINE Status with_mapped(Context& context, const AllocationRecord& record, std::uint64_t offset,
                                 std::uint64_t size, const Use& use) {
    ASHLAR_TRY(check_range(offset, size, record.size));
    ASHLAR_TRY(map_block(context, record));
    const Status status = size != 0 ? use(record.block->address + record.offset + offset) : Status{};
    context.memory.unmap(record);
    return status;
}

/// Flushes or invalidates a range of non-coherent memory.
Status synchronize_incoherent(Context& context, const AllocationRecord& record, Direction direction,
                              std::uint64_t offset, std::uint64_t size);

/// Flushes or invalidates a range if the memory is non-coherent. `size` may be VK_WHOLE_SIZE.
inline Status synchronize(Context& context, const AllocationRecord& record, Direction direction,
                          std::uint64_t offset, std::uint64_t size) {
    if (size == VK_WHOLE_SIZE) size = saturating_sub(record.size, offset);
    if (context.core.settings.types.needs_flush(record.block->type))
        return synchronize_incoherent(context, record, direction, offset, size);
    return check_range(offset, size, record.size);
}

Status write(Context& context, const AllocationRecord& record, const void* source, std::uint64_t offset,
             std::uint64_t size);
Status read(Context& context, const AllocationRecord& record, void* destination, std::uint64_t offset,
            std::uint64_t size);

}  // namespace ashlar::detail
