#include "vulkan_backend/residency/heap_balancer.hpp"

namespace ashlar::detail {
namespace {

constexpr std::uint64_t search_backoff_frames = 8;
constexpr std::uint64_t max_search_backoff_frames = 4096;

}  // namespace

HeapBalancer::HeapBalancer(MigrationPlanner& planner, std::uint32_t heap, double headroom)
    : planner_(planner),
      heap_(heap),
      headroom_(headroom),
      victims_(planner, planner.context.core.settings.types.types_in_heap(heap)),
      closer_(planner, planner.context.core.settings.types.types_in_heap(heap)),
      requests_(planner.context.get_host()),
      pending_releases_(planner.context.get_host()) {}

std::uint64_t HeapBalancer::get_target_bytes() const {
    const std::uint64_t budget = planner_.context.core.get_budget(heap_).budget;
    return saturating_sub(budget, static_cast<std::uint64_t>(headroom_ * static_cast<double>(budget)));
}

bool HeapBalancer::has_work() const {
    const std::uint64_t target_bytes = get_target_bytes();
    return !requests_.empty() || totals_.closed_bytes != 0 ||
           (planner_.context.core.get_budget(heap_).usage > target_bytes &&
            (planner_.get_frame() >= next_shrink_frame_ || target_bytes < target_bytes_) &&
            planner_.allocator.get_used_bytes(heap_) > target_bytes);
}

void HeapBalancer::add_promotion(const Candidate& candidate, bool may_displace) {
    if (!planner_.exceeds_max_bytes(candidate.size))
        planner_.check_status(requests_.push_back({candidate, false, may_displace}));
}

void HeapBalancer::measure_heap() {
    const std::uint64_t previous_target_bytes = std::exchange(target_bytes_, get_target_bytes());
    used_bytes_ = planner_.allocator.get_used_bytes(heap_);
    is_shrinking_ = used_bytes_ > target_bytes_;
    if (target_bytes_ < previous_target_bytes) next_shrink_frame_ = 0;
    if (target_bytes_ > previous_target_bytes && !is_shrinking_) closer_.reopen_blocks();
    totals_ = closer_.compute_totals();
    waiting_bytes_ = claimed_bytes_ = 0;
    last_waiting_rank_ = {};
    min_waiting_size_ = UINT64_MAX;

    const EpochTracker& epochs = planner_.context.epochs;
    pending_releases_.erase(
        pending_releases_.begin(),
        std::find_if(pending_releases_.begin(), pending_releases_.end(), [&](const PendingRelease& release) {
            return !epochs.is_epoch_complete(release.epoch);
        }));
    pending_bytes_ = 0;
    for (const PendingRelease& release : pending_releases_) pending_bytes_ += release.bytes;
}

void HeapBalancer::shrink_to_target() {
    const std::uint64_t excess_bytes = saturating_sub(used_bytes_, target_bytes_ + totals_.closed_bytes);
    if (excess_bytes == 0 || planner_.get_frame() < next_shrink_frame_) return;
    if (closer_.close_blocks(excess_bytes) == 0)
        next_shrink_frame_ = planner_.get_frame() + search_backoff_frames;
    totals_ = closer_.compute_totals();
}

void HeapBalancer::plan_moves() {
    measure_heap();
    shrink_to_target();
    // Above the budget, the whole byte limit goes to emptying blocks.
    if (totals_.closed_bytes != 0 && used_bytes_ > planner_.context.core.get_budget(heap_).budget)
        requests_.clear();
    closer_.for_each_evacuee(
        [&](const Candidate& evacuee) { planner_.check_status(requests_.push_back({evacuee, true, true})); });
    // Among equal ranks the largest goes first, so that smaller ones fill the remaining holes.
    std::sort(requests_.begin(), requests_.end(), [](const Request& lhs, const Request& rhs) {
        return std::tie(rhs.candidate.rank, rhs.is_evacuee, rhs.candidate.size) <
               std::tie(lhs.candidate.rank, lhs.is_evacuee, lhs.candidate.size);
    });

    const std::uint64_t earlier_pending_bytes = pending_bytes_;
    for (const Request& request : requests_) {
        if (planner_.is_pass_full()) break;
        // A request must not take the holes or the new block that a waiting one would displace it from again.
        if (last_waiting_rank_.can_displace(request.candidate.rank))
            claimed_bytes_ = waiting_bytes_ + (totals_.closed_bytes != 0 ? get_evacuation_reserve_bytes()
                                                                         : get_reserve_bytes());
        if (!request.is_evacuee) {
            serve_promotion(request);
        } else if (!serve_evacuee(request.candidate)) {
            cancel_compaction();
            break;
        }
    }
    // The reserve is refilled only from idle resources, and after the requests, which need the byte limit
    // more.
    const bool needs_reserve = std::any_of(requests_.begin(), requests_.end(), [](const Request& request) {
        return !request.is_evacuee && request.may_displace && request.candidate.rank.is_active;
    });
    constexpr Rank lowest_active_rank{true, 0, 0};
    while (needs_reserve && get_free_bytes() + pending_bytes_ < waiting_bytes_ + get_reserve_bytes() &&
           demote_victim(lowest_active_rank)) {
    }
    close_blocks_for_promotion();
    if (pending_bytes_ != earlier_pending_bytes)
        planner_.check_status(pending_releases_.push_back(
            {planner_.context.epochs.get_current_epoch(), pending_bytes_ - earlier_pending_bytes}));
}

MigrationPlanner::Outcome HeapBalancer::plan_placement(const Candidate& candidate, bool may_add_block) {
    // An evacuee of a secondary heap, such as a small BAR, returns to its own heap by way of host memory.
    if (planner_.context.core.settings.types.heap(candidate.device_type) != heap_)
        return MigrationPlanner::Outcome::no_space;
    const MigrationPlanner::Outcome outcome =
        planner_.plan_move(candidate, MemoryDomain::device_local, may_add_block ? get_block_allowance() : 0);
    if (outcome != MigrationPlanner::Outcome::planned) return outcome;
    const std::uint64_t previous_used_bytes =
        std::exchange(used_bytes_, planner_.allocator.get_used_bytes(heap_));
    totals_.hole_bytes =
        saturating_sub(totals_.hole_bytes + used_bytes_, previous_used_bytes + candidate.size);
    return outcome;
}

/// Returns false if the evacuee must stay in its block.
bool HeapBalancer::serve_evacuee(const Candidate& evacuee) {
    const bool is_own_heap = planner_.context.core.settings.types.heap(evacuee.device_type) == heap_;
    // An idle evacuee stays in the heap only instead of a resource that has been idle for longer.
    const auto can_displace_victim = [&] {
        const std::optional<Candidate> victim = victims_.peek_lowest();
        return victim && evacuee.rank.can_displace(victim->rank);
    };
    const bool needs_relocation = evacuee.rank.is_active || evacuee.host_type == MigrationHistory::no_type ||
                                  (is_shrinking_ && can_displace_victim());
    if (is_own_heap && needs_relocation && !planner_.exceeds_max_bytes(evacuee.size)) {
        // A new block would take the bytes that emptying this one is meant to free.
        if (plan_placement(evacuee, false) != MigrationPlanner::Outcome::no_space) return true;
        // If many bytes are free already, the holes are too small, and further ones would be too.
        const std::uint64_t required_bytes = waiting_bytes_ + evacuee.size;
        while (pending_bytes_ < required_bytes &&
               totals_.hole_bytes + pending_bytes_ < required_bytes + get_evacuation_reserve_bytes() &&
               demote_victim(evacuee.rank)) {
        }
        if (pending_bytes_ >= required_bytes || planner_.is_pass_full()) {
            waiting_bytes_ = required_bytes;
            last_waiting_rank_ = evacuee.rank;
            return true;
        }
    }
    // Demoting an active resource in order to promote another would thrash.
    if (evacuee.rank.is_active && !is_shrinking_) return false;
    planner_.plan_demotion(evacuee);
    return true;
}

void HeapBalancer::cancel_compaction() {
    closer_.reopen_blocks();
    // The backoff doubles while the attempts that follow it fail too.
    const bool is_repeated = planner_.get_frame() < next_compaction_frame_ + max_reuse_frames;
    compaction_backoff_frames_ = std::clamp(is_repeated ? 2 * compaction_backoff_frames_ : 0,
                                            search_backoff_frames, max_search_backoff_frames);
    next_compaction_frame_ = planner_.get_frame() + compaction_backoff_frames_;
}

void HeapBalancer::serve_promotion(const Request& request) {
    const Candidate& candidate = request.candidate;
    const bool may_place =
        claimed_bytes_ == 0 || get_free_bytes() + pending_bytes_ >= claimed_bytes_ + candidate.size;
    if ((may_place &&
         plan_placement(candidate, claimed_bytes_ == 0) != MigrationPlanner::Outcome::no_space) ||
        !request.may_displace || candidate.size > target_bytes_)
        return;
    waiting_bytes_ += candidate.size;
    last_waiting_rank_ = candidate.rank;
    if (candidate.rank.is_active) min_waiting_size_ = (std::min)(min_waiting_size_, candidate.size);
    const auto has_enough_bytes = [&] {
        // Holes that no request can use, as in another arena, must not prevent all demotions.
        return pending_bytes_ >= waiting_bytes_ ||
               get_free_bytes() + pending_bytes_ >= waiting_bytes_ + get_reserve_bytes();
    };
    while (!has_enough_bytes() && demote_victim(candidate.rank)) {
    }
}

/// Returns false if a resource of `rank` can displace none, or the pass is full.
bool HeapBalancer::demote_victim(const Rank& rank) {
    if (planner_.is_pass_full()) return false;
    const std::optional<Candidate> victim = victims_.peek_lowest();
    if (!victim || !rank.can_displace(victim->rank)) return false;
    // After `no_space`, the owner is expected to drop the resource.
    if (planner_.plan_demotion(*victim) != MigrationPlanner::Outcome::skipped) pending_bytes_ += victim->size;
    if (planner_.is_pass_full()) return false;
    victims_.pop_lowest();
    return true;
}

/// If enough bytes are free but no hole fits a promotion, empties blocks so that a new one can be allocated.
void HeapBalancer::close_blocks_for_promotion() {
    if (min_waiting_size_ > get_free_bytes() || totals_.closed_bytes != 0 ||
        planner_.get_frame() < next_compaction_frame_)
        return;
    const std::uint64_t bytes = saturating_sub(align_up(min_waiting_size_, 2 * mib), get_block_allowance());
    if (closer_.close_blocks(bytes, totals_.hole_bytes + pending_bytes_) < bytes) {
        closer_.reopen_blocks();
        next_compaction_frame_ = planner_.get_frame() + search_backoff_frames;
    }
    totals_ = closer_.compute_totals();
}

bool HeapBalancer::promote_spilled() {
    measure_heap();
    const std::uint64_t min_free_bytes = target_bytes_ / 4;
    if (get_free_bytes() <= min_free_bytes) return true;
    const MemoryTypes& types = planner_.context.core.settings.types;
    bool has_spilled_resources = false;
    requests_.clear();
    planner_.allocator.for_each_arena(planner_.get_host_types(), [&](Shard& shard, const Arena& arena) {
        arena.walk([](const Block&) {},
                   [&](AllocationRecord& record) {
                       if (!record.has_owner() || !record.recreate_info) return;
                       const ResidencyState& state = record.recreate_info->residency;
                       if (!state.is_in_host_memory || state.history.was_demoted) return;
                       const Mobility mobility = planner_.get_mobility(record);
                       const std::uint8_t type = state.history.device_type;
                       if (state.history.has_types &&
                           (type == MigrationHistory::no_type || types.heap(type) != heap_))
                           return;
                       has_spilled_resources = true;
                       if (mobility == Mobility::movable)
                           add_promotion(planner_.make_candidate(shard, record), false);
                   });
    });
    std::sort(requests_.begin(), requests_.end(),
              [](const Request& lhs, const Request& rhs) { return rhs.candidate.rank < lhs.candidate.rank; });
    for (const Request& request : requests_) {
        if (planner_.is_pass_full()) break;
        if (get_free_bytes() >= min_free_bytes + request.candidate.size)
            plan_placement(request.candidate, true);
    }
    return has_spilled_resources;
}

}  // namespace ashlar::detail
