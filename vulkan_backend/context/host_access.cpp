#include "vulkan_backend/context/host_access.hpp"

#include <cstring>

namespace ashlar::detail {
namespace {

/// The block must be mapped. The range is widened to nonCoherentAtomSize; allocations never share an atom.
ASHLAR_INLINE Status synchronize_mapped(Context& context, const AllocationRecord& record, Direction direction,
                                        std::uint64_t offset, std::uint64_t size) {
    const Block& block = *record.block;
    // VkMappedMemoryRange-offset-00687, VkMappedMemoryRange-size-01390
    const std::uint64_t atom = context.core.settings.atom_size;
    const std::uint64_t begin = align_down(record.offset + offset, atom);
    const std::uint64_t end = (std::min)(align_up(record.offset + offset + size, atom), block.size);
    const Functions& vk = context.driver.vk;
    const bool is_flush = direction == Direction::to_device;
    return DeviceMemory::call_synchronized(
        record, is_flush ? "vkFlushMappedMemoryRanges" : "vkInvalidateMappedMemoryRanges",
        [&](VkDeviceMemory memory) {
            const VkMappedMemoryRange range{VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, nullptr, memory, begin,
                                            end - begin};
            const auto call = is_flush ? vk.vkFlushMappedMemoryRanges : vk.vkInvalidateMappedMemoryRanges;
            return call(context.driver.device, 1, &range);
        });
}

ASHLAR_NOINLINE Status map_and_synchronize(Context& context, const AllocationRecord& record,
                                           Direction direction, std::uint64_t offset, std::uint64_t size) {
    return with_mapped(context, record, offset, size, [&](std::byte*) {
        return synchronize_mapped(context, record, direction, offset, size);
    });
}

}  // namespace

Result<std::byte*> map(Context& context, AllocationRecord& record) {
    // The limit is half of the counter's range, so that concurrent calls cannot overflow it.
    if (record.map_count.load(std::memory_order_relaxed) >= INT16_MAX)
        return make_failure(Error::too_many_users, "it is mapped {} times", INT16_MAX);
    ASHLAR_TRY(map_block(context, record));
    if (!record.is_kept_mapped) record.needs_cleanup.store(true, std::memory_order_relaxed);
    record.map_count.fetch_add(1, std::memory_order_relaxed);
    return record.block->address + record.offset;
}

Status unmap(Context& context, AllocationRecord& record) {
    if (record.map_count.load(std::memory_order_relaxed) == 0)
        return make_failure(Error::not_mapped, "unmap was called more often than map");
    record.map_count.fetch_sub(1, std::memory_order_relaxed);
    context.memory.unmap(record);
    return {};
}

ASHLAR_NOINLINE Status synchronize_incoherent(Context& context, const AllocationRecord& record,
                                              Direction direction, std::uint64_t offset, std::uint64_t size) {
    if (record.is_kept_mapped && size != 0 && range_fits(offset, size, record.size))
        return synchronize_mapped(context, record, direction, offset, size);
    return map_and_synchronize(context, record, direction, offset, size);
}

Status write(Context& context, const AllocationRecord& record, const void* source, std::uint64_t offset,
             std::uint64_t size) {
    return with_mapped(context, record, offset, size, [&](std::byte* destination) -> Status {
        // A flush writes whole atoms, so partly written atoms are invalidated first to preserve device
        // writes.
        for (const std::uint64_t edge : {offset, offset + size}) {
            if (edge < record.size && padding_for(edge, context.core.settings.atom_size) != 0)
                ASHLAR_TRY(synchronize(context, record, Direction::to_host, edge, 1));
        }
        std::memcpy(destination, source, static_cast<std::size_t>(size));
        return synchronize(context, record, Direction::to_device, offset, size);
    });
}

Status read(Context& context, const AllocationRecord& record, void* destination, std::uint64_t offset,
            std::uint64_t size) {
    return with_mapped(context, record, offset, size, [&](const std::byte* source) -> Status {
        ASHLAR_TRY(synchronize(context, record, Direction::to_host, offset, size));
        std::memcpy(destination, source, static_cast<std::size_t>(size));
        return {};
    });
}

}  // namespace ashlar::detail
