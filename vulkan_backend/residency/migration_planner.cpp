#include "vulkan_backend/residency/migration_planner.hpp"

#include "vulkan_backend/context/resource_lifetime.hpp"

namespace ashlar::detail {

MigrationPlanner::MigrationPlanner(Context& planner_context, const MoveRecorder& recorder,
                                   const ResidencyOptions& options)
    : context(planner_context),
      allocator(context.core),
      failed_demotions(context.get_host()),
      recorder_(recorder),
      idle_frames_(options.idle_frames),
      reports_failed_demotions_(options.on_demotion_failed != nullptr) {
    const MemoryTypes& types = context.core.settings.types;
    for (std::uint32_t type = 0; type < types.count(); ++type) {
        if ((types.flags(type) & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0) device_local_types_ |= 1U << type;
    }
}

void MigrationPlanner::begin_pass(std::uint64_t frame, const MoveLimits& limits,
                                  HostArray<PlannedMove>& moves) {
    frame_ = frame;
    limits_ = limits;
    planned_bytes_ = 0;
    if (limits.max_planning_ns != UINT64_MAX) start_time_ = std::chrono::steady_clock::now();
    moves_ = &moves;
    is_pass_full_ = false;
    status_ = {};
    failed_demotions.clear();
}

bool MigrationPlanner::check_status(Status status) {
    if (status) return true;
    status_ = status;
    is_pass_full_ = true;
    return false;
}

Mobility MigrationPlanner::get_mobility(const AllocationRecord& record) const {
    const AllocationRecord::State state = record.get_state();
    if (state == AllocationRecord::State::initializing || state == AllocationRecord::State::destination)
        return Mobility::busy;
    if (!record.has_owner()) return Mobility::released;
    if (state != AllocationRecord::State::live) return Mobility::busy;
    if (!recorder_.can_move(record) || record.pin_count != 0 || record.map_count != 0) return Mobility::fixed;
    if (record.is_owner_released() || context.is_in_flight(record)) return Mobility::busy;
    const MigrationHistory& history = record.recreate_info->residency.history;
    if (!history.has_types) choose_types(record);
    return history.device_type == MigrationHistory::no_type ? Mobility::fixed : Mobility::movable;
}

Mobility MigrationPlanner::get_victim_mobility(const AllocationRecord& record) const {
    // The owner gets a few frames to drop the resource. If it does not, others are demoted instead.
    constexpr std::uint64_t response_frames = 8;
    constexpr std::uint64_t retry_frames = 64;
    const Mobility mobility = get_mobility(record);
    if (mobility != Mobility::movable) return mobility;
    if (exceeds_max_bytes(record.size) && !reports_failed_demotions_) return Mobility::fixed;
    const std::uint64_t failure_frame = record.recreate_info->residency.history.failed_demotion_frame;
    if (failure_frame == 0 || frame_ >= failure_frame + retry_frames) return Mobility::movable;
    return frame_ < failure_frame + response_frames ? Mobility::busy : Mobility::fixed;
}

/// The best type of each domain. A resource whose best type of all is not device-local does not migrate.
void MigrationPlanner::choose_types(const AllocationRecord& record) const {
    const MemoryOptions& options = record.recreate_info->residency.options;
    MigrationHistory& history = record.recreate_info->residency.history;
    history.has_types = true;
    const MemoryTypes& types = context.core.settings.types;
    const std::uint32_t type_bits =
        options.memory_types &
        context.driver.get_requirements(record.kind, record.resource).memory.memoryTypeBits;
    for (const std::uint8_t type :
         types.rank(types.preference(options.intent, record.kind, options.flags), type_bits)) {
        if (context.core.get_limit(types.heap(type)) == 0) continue;
        if (!is_device_local(type)) {
            history.host_type = type;
            return;
        }
        if (history.device_type == MigrationHistory::no_type) history.device_type = type;
    }
}

Rank MigrationPlanner::get_rank(const AllocationRecord& record) const {
    const ResidencyState& state = record.recreate_info->residency;
    const std::uint64_t last_use_frame =
        (std::max)(state.last_use_frame.load(std::memory_order_relaxed), state.history.creation_frame);
    const std::uint32_t idle_frames = (std::max)(idle_frames_, std::uint32_t{state.history.idle_frames});
    return {frame_ < last_use_frame + idle_frames, state.options.priority, last_use_frame};
}

Candidate MigrationPlanner::make_candidate(Shard& shard, AllocationRecord& record) const {
    const MigrationHistory& history = record.recreate_info->residency.history;
    return {&record,          &shard,
            record.block,     get_rank(record),
            record.size,      record.alignment_log2,
            record.kind,      history.device_type,
            history.host_type};
}

/// The caller holds the shard's lock.
bool MigrationPlanner::is_candidate_valid(const Candidate& candidate) const {
    return get_mobility(*candidate.record) == Mobility::movable &&
           make_candidate(*candidate.shard, *candidate.record).has_same_requirements(candidate);
}

bool MigrationPlanner::fits_pass(const Candidate& candidate) {
    const bool is_time_exceeded =
        limits_.max_planning_ns != UINT64_MAX && !moves_->empty() &&
        static_cast<std::uint64_t>(
            std::chrono::nanoseconds(std::chrono::steady_clock::now() - start_time_).count()) >=
            limits_.max_planning_ns;
    if (is_time_exceeded || moves_->size() == limits_.max_moves ||
        candidate.size > limits_.max_bytes - planned_bytes_)
        is_pass_full_ = true;
    return !is_pass_full_;
}

MigrationPlanner::Outcome MigrationPlanner::plan_move(const Candidate& candidate, MemoryDomain domain,
                                                      std::uint64_t max_block_size) {
    if (!fits_pass(candidate) || !check_status(moves_->reserve(moves_->size() + 1))) return Outcome::skipped;
    const std::uint8_t type = domain == MemoryDomain::host ? candidate.host_type : candidate.device_type;
    if (type == MigrationHistory::no_type) return Outcome::no_space;

    AllocationOptions options;
    options.priority = candidate.rank.priority;
    AllocationRequest request{{candidate.size, bit(candidate.alignment_log2)}, options};
    request.kind = candidate.kind;
    request.is_movable = request.has_recreate_info = true;
    const Result<AllocationRecord*> allocated =
        allocator.allocate(*candidate.shard, request, type, max_block_size);
    if (allocated.error() == Error::no_space) return Outcome::no_space;
    if (!check_status(allocated.get_failure())) return Outcome::skipped;

    // No lock is held while a block is allocated, so the source is checked afterwards.
    AllocationRecord& destination = **allocated;
    std::unique_lock lock(candidate.shard->lock);
    // An algorithm that can't close a block may have chosen one that is being emptied.
    const bool is_block_open = destination.block->role == Block::Role::open;
    if (!is_block_open || !is_candidate_valid(candidate)) {
        lock.unlock();
        static_cast<void>(context.core.free(destination));
        return is_block_open ? Outcome::skipped : Outcome::no_space;
    }
    Arena::initialize_move_destination(destination, *candidate.record);
    candidate.record->set_state(AllocationRecord::State::move_in_progress);
    moves_->push_reserved({candidate.record, &destination,
                           destination.block->arena->get_placement().find(destination.range)->size});
    planned_bytes_ += candidate.size;
    return Outcome::planned;
}

MigrationPlanner::Outcome MigrationPlanner::plan_demotion(const Candidate& candidate) {
    const Outcome outcome =
        exceeds_max_bytes(candidate.size) ? Outcome::no_space : plan_move(candidate, MemoryDomain::host);
    if (outcome != Outcome::no_space) return outcome;
    const Guard guard(candidate.shard->lock);
    if (!is_candidate_valid(candidate) || !check_status(failed_demotions.push_back(candidate.record)))
        return Outcome::skipped;
    candidate.record->recreate_info->residency.history.failed_demotion_frame = frame_;
    mark_record_used(context, *candidate.record);
    return Outcome::no_space;
}

}  // namespace ashlar::detail
