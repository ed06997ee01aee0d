#include "vulkan_backend/residency/block_closer.hpp"

namespace ashlar::detail {
namespace {

/// The cost of a byte that has to leave its block. It increases with the rank.
double compute_byte_cost(const Rank& rank, std::uint64_t frame) {
    const auto age = static_cast<double>(saturating_sub(frame, rank.last_use_frame));
    return (rank.is_active ? 5 : 1) + 4 * double{rank.priority} + 64 / (64 + age);
}

}  // namespace

BlockCloser::Totals BlockCloser::compute_totals() const {
    Totals totals;
    planner_.allocator.for_each_arena(type_bits_, [&](const Shard&, const Arena& arena) {
        for (const Block* block : arena.get_blocks()) {
            if (block && block->role == Block::Role::migrating) totals.closed_bytes += block->size;
            if (block && block->role == Block::Role::open && arena.key.has_recreate_info)
                totals.hole_bytes += block->size - block->used_bytes;
        }
    });
    return totals;
}

/// Returns false if the block can't be emptied.
bool BlockCloser::evaluate_block(const Block& block, Choice& choice, std::uint64_t& idle_bytes) const {
    bool can_be_emptied = !block.is_retained;
    block.arena->for_each_record(block, [&](const AllocationRecord& record, const Segment& segment) {
        const Mobility mobility = planner_.get_victim_mobility(record);
        if (mobility == Mobility::fixed) can_be_emptied = false;
        if (mobility == Mobility::fixed || mobility == Mobility::released) return;
        const Rank rank = mobility == Mobility::movable ? planner_.get_rank(record)
                                                        : Rank{true, block.priority, planner_.get_frame()};
        (rank.is_active ? choice.active_bytes : idle_bytes) += segment.size;
        choice.cost += compute_byte_cost(rank, planner_.get_frame()) * static_cast<double>(segment.size) /
                       static_cast<double>(block.size);
    });
    return can_be_emptied;
}

std::uint64_t BlockCloser::close_blocks(std::uint64_t bytes, std::uint64_t hole_bytes) {
    choices_.clear();
    std::uint64_t idle_bytes = 0;
    planner_.allocator.for_each_arena(type_bits_, [&](Shard& shard, Arena& arena) {
        for (const Block* block : arena.get_blocks()) {
            if (!block || block->role != Block::Role::open) continue;
            Choice choice{0, 0, &shard, &arena, static_cast<std::size_t>(block->span)};
            if (evaluate_block(*block, choice, idle_bytes)) planner_.check_status(choices_.push_back(choice));
        }
    });
    std::sort(choices_.begin(), choices_.end(),
              [](const Choice& lhs, const Choice& rhs) { return lhs.cost < rhs.cost; });

    std::uint64_t available_bytes = hole_bytes + idle_bytes;
    std::uint64_t closed_bytes = 0;
    for (const Choice& choice : choices_) {
        if (closed_bytes >= bytes) break;
        const Guard guard(choice.shard->lock);
        Block* block = choice.arena->get_blocks()[choice.span_index];
        if (!block || block->role != Block::Role::open || block->is_retained) continue;
        // Closing it removes its own holes and idle bytes, and its active resources take the rest of its
        // size. They get half as much again, since holes are never filled exactly.
        const std::uint64_t required_bytes = block->size + choice.active_bytes / 2;
        if (required_bytes > available_bytes) continue;
        available_bytes -= required_bytes;
        closed_bytes += block->size;
        set_closed(*block, true);
    }
    return closed_bytes;
}

void BlockCloser::set_closed(Block& block, bool is_closed) const {
    if (is_closed) {
        block.arena->close(block, Block::Role::migrating);
        block.arena->flush_cache();  // a cached range would serve a new allocation
    } else {
        block.arena->reopen(block);
    }
    // If the system pages memory out before the block is empty, it takes this block first.
    const Driver& driver = planner_.context.driver;
    if (driver.vk.vkSetDeviceMemoryPriorityEXT)
        driver.vk.vkSetDeviceMemoryPriorityEXT(driver.device, block.memory, is_closed ? 0 : block.priority);
}

void BlockCloser::for_each_closed_block(FunctionRef<void(Shard&, Block&)> visit) const {
    planner_.allocator.for_each_arena(type_bits_, [&](Shard& shard, const Arena& arena) {
        for (Block* block : arena.get_blocks()) {
            if (block && block->role == Block::Role::migrating) visit(shard, *block);
        }
    });
}

void BlockCloser::for_each_evacuee(FunctionRef<void(const Candidate&)> visit) const {
    for_each_closed_block([&](Shard& shard, Block& block) {
        Choice choice;
        if (std::uint64_t idle_bytes = 0; !evaluate_block(block, choice, idle_bytes))
            return set_closed(block, false);
        block.arena->for_each_record(block, [&](AllocationRecord& record, const Segment& /*segment*/) {
            if (planner_.get_victim_mobility(record) == Mobility::movable)
                visit(planner_.make_candidate(shard, record));
        });
    });
}

void BlockCloser::reopen_blocks() const {
    for_each_closed_block([&](Shard& /*shard*/, Block& block) { set_closed(block, false); });
}

}  // namespace ashlar::detail
