#include "vulkan_backend/residency/victim_queue.hpp"

namespace ashlar::detail {
namespace {

bool has_higher_rank(const Candidate& lhs, const Candidate& rhs) { return rhs.rank < lhs.rank; }

}  // namespace

std::optional<Candidate> VictimQueue::peek_lowest() {
    // A resource that has become idle since the scan precedes an idle entry only if its priority is lower.
    const std::uint64_t max_snapshot_frames = has_mixed_priorities_ ? 16 : 256;
    for (;; pop_lowest()) {
        // The order of the entries that were active is outdated after one frame.
        const bool is_exhausted = heap_.empty() || heap_[0].rank.is_active;
        if (planner_.get_frame() >= scan_frame_ + (is_exhausted ? 1 : max_snapshot_frames)) scan_resources();
        if (heap_.empty()) return std::nullopt;
        if (const std::optional<Candidate> victim = validate_entry(heap_[0])) return victim;
    }
}

void VictimQueue::pop_lowest() {
    std::pop_heap(heap_.begin(), heap_.end(), has_higher_rank);
    heap_.pop_back();
}

void VictimQueue::scan_resources() {
    scan_frame_ = planner_.get_frame();
    heap_.clear();
    planner_.allocator.for_each_arena(type_bits_, [&](Shard& shard, const Arena& arena) {
        const auto allocation_count = static_cast<std::size_t>(arena.get_allocation_count());
        if (!planner_.check_status(heap_.reserve(heap_.size() + allocation_count))) return;
        arena.walk([](const Block&) {},
                   [&](AllocationRecord& record) {
                       if (planner_.get_victim_mobility(record) == Mobility::movable)
                           heap_.push_reserved(planner_.make_candidate(shard, record));
                   });
    });
    has_mixed_priorities_ = std::any_of(heap_.begin(), heap_.end(), [&](const Candidate& entry) {
        return entry.rank.priority != heap_[0].rank.priority;
    });
    std::make_heap(heap_.begin(), heap_.end(), has_higher_rank);
}

std::optional<Candidate> VictimQueue::validate_entry(const Candidate& entry) const {
    const Guard guard(entry.shard->lock);
    if (planner_.get_victim_mobility(*entry.record) != Mobility::movable) return std::nullopt;
    const Candidate current = planner_.make_candidate(*entry.shard, *entry.record);
    if (current.block->role != Block::Role::open || (type_bits_ & bit(current.block->type)) == 0 ||
        current.rank.last_use_frame != entry.rank.last_use_frame)
        return std::nullopt;
    return current;
}

}  // namespace ashlar::detail
