#include "vulkan_backend/context/debug_checks.hpp"

#include <algorithm>

namespace ashlar::detail {
namespace {

constexpr std::byte canary_byte{0xC7};

bool is_coherent(const Context& context, const AllocationRecord& record) {
    const MemoryTypes& types = context.core.settings.types;
    return types.is_mappable(record.block->type) && !types.needs_flush(record.block->type);
}

bool has_canary(const Context& context, const AllocationRecord& record) {
    return context.checks.canaries && !record.block->is_dedicated && is_coherent(context, record);
}

template <class Access>
Status with_mapped_range(Context& context, const AllocationRecord& record, const Access& access) {
    ASHLAR_TRY(context.memory.map(record));
    access(record.block->address + record.offset);
    context.memory.unmap(record);
    return {};
}

Status fill_range(Context& context, const AllocationRecord& record, std::uint8_t value) {
    // Another API or process may still read imported or exported memory.
    if (!context.checks.fill || !is_coherent(context, record) || record.block->is_external) return {};
    if ((record.block->allocate_flags & memory_allocate_zero_initialize) != 0) return {};
    return with_mapped_range(context, record,
                             [&](std::byte* data) { std::fill_n(data, record.size, std::byte{value}); });
}

Status check_canary(Context& context, const AllocationRecord& record) {
    if (!has_canary(context, record)) return {};
    bool is_intact = true;
    ASHLAR_TRY(with_mapped_range(context, record, [&](const std::byte* data) {
        const std::byte* margin = data + record.size;
        is_intact = std::all_of(margin, margin + context.checks.margin,
                                [](std::byte value) { return value == canary_byte; });
    }));
    if (is_intact) return {};
    return make_failure(Error::margin_overwritten, "it has {} bytes at offset {} in memory type {}",
                        record.size, record.offset, record.block->type);
}

}  // namespace

Status set_canary(Context& context, AllocationRecord& record) {
    if (!has_canary(context, record)) return {};
    return with_mapped_range(context, record, [&](std::byte* data) {
        std::fill_n(data + record.size, context.checks.margin, canary_byte);
    });
}

Status fill_new_allocation(Context& context, AllocationRecord& record) {
    ASHLAR_TRY(fill_range(context, record, context.checks.fresh_byte));
    return set_canary(context, record);
}

void fill_freed_allocation(Context& context, AllocationRecord& record) {
    if (const Status canary = check_canary(context, record); canary.error() == Error::margin_overwritten)
        context.events.report_problem(describe(canary.error()), {context, record});
    static_cast<void>(fill_range(context, record, context.checks.freed_byte));  // a free can't fail
}

Status check_canaries(Context& context, const Scope& scope) {
    Status status;
    if (!context.checks.canaries) return status;
    Inspector(context.core)
        .walk(
            scope, [](const Block&) {},
            [&](const AllocationRecord& record) {
                if (status && record.has_owner()) status = check_canary(context, record);
            });
    return status;
}

}  // namespace ashlar::detail
