#include "allocator/statistics/inspector.hpp"

namespace ashlar::detail {
namespace {

bool counters_match_recount(Arena& arena) {
    bool matches = true;
    Usage recount;
    std::uint64_t block_bytes = 0;
    const auto count = [&](const AllocationRecord& record) {
        ++recount.allocations;
        recount.live_bytes += record.size;
    };
    for (const Block* block : arena.get_blocks()) {
        if (!block) continue;
        std::uint64_t allocation_count = block->is_retained ? 1 : 0;
        std::uint64_t pinned_count = 0;
        std::uint64_t used_bytes = 0;
        arena.for_each_record(*block, [&](const AllocationRecord& record, const Segment& segment) {
            matches = matches && record.block == block && record.offset == segment.offset &&
                      record.range == segment.id;
            used_bytes += segment.size;
            if (record.get_state() == AllocationRecord::State::cached) {
                recount.cached_bytes += SizeClass::get_size(record.size_class);
                return;
            }
            count(record);
            ++allocation_count;
            if (record.pin_count != 0) ++pinned_count;
        });
        matches = matches && allocation_count != 0 && allocation_count == block->allocation_count &&
                  pinned_count == block->pinned_allocation_count && used_bytes == block->used_bytes &&
                  (!block->is_retained || block->role == Block::Role::open);
        block_bytes += block->size;
        recount.hole_bytes += block->size - used_bytes;
    }
    for (const Block& block : arena.get_dedicated_blocks()) count(*block.dedicated_allocation);

    Usage counted;
    arena.add_usage_to(counted);
    const bool bytes_match = counted.lazy_bytes != 0 || (counted.live_bytes == recount.live_bytes &&
                                                         counted.hole_bytes == recount.hole_bytes &&
                                                         counted.cached_bytes == recount.cached_bytes);
    return matches && bytes_match && counted.allocations == recount.allocations &&
           block_bytes == arena.get_block_bytes();
}

}  // namespace

Status Inspector::validate() const {
    bool is_valid = true;
    shards_.for_each_arena([&](Arena& arena) {
        is_valid = is_valid && (arena.get_block_count() == 0 || arena.get_placement().validate()) &&
                   counters_match_recount(arena);
    });
    return is_valid ? Error::none : Error::broken_invariant;
}

}  // namespace ashlar::detail
