#pragma once

#include <ashlar/residency.hpp>

#include "allocator/defragmentation/migration.hpp"
#include "vulkan_backend/defragmentation/move_recorder.hpp"
#include "vulkan_backend/residency/candidate.hpp"

#include <chrono>

namespace ashlar::detail {

enum class Mobility : std::uint8_t {
    movable,
    busy,      // for a few frames: it is being created, moved or dropped
    fixed,     // until its owner changes something
    released,  // the record has no resource, or its destruction is pending
};

/// Plans single migrations within the limits of one pass. `HeapBalancer` decides which.
class MigrationPlanner {
public:
    enum class Outcome : std::uint8_t {
        planned,
        no_space,
        skipped,  // the resource has changed, or the pass is full
    };

    MigrationPlanner(Context& planner_context, const MoveRecorder& recorder, const ResidencyOptions& options);

    void begin_pass(std::uint64_t frame, const MoveLimits& limits, HostArray<PlannedMove>& moves);
    std::uint64_t get_frame() const { return frame_; }
    std::size_t get_move_count() const { return moves_->size(); }
    /// A limit is reached, or the pass has failed.
    bool is_pass_full() const { return is_pass_full_; }
    /// Such a resource can't move, so its demotion fails.
    bool exceeds_max_bytes(std::uint64_t size) const { return size > limits_.max_bytes; }
    Status get_status() const { return status_; }
    /// Returns whether `status` is a success. If it is not, the pass fails.
    bool check_status(Status status);

    // The caller of these holds the shard's lock.
    Mobility get_mobility(const AllocationRecord& record) const;
    /// The same, but a resource whose demotion has failed recently is not movable.
    Mobility get_victim_mobility(const AllocationRecord& record) const;
    /// For a record that is `movable`.
    Candidate make_candidate(Shard& shard, AllocationRecord& record) const;
    /// For a record that has recreate info.
    Rank get_rank(const AllocationRecord& record) const;

    /// Adds no block larger than `max_block_size` to the destination's heap.
    Outcome plan_move(const Candidate& candidate, MemoryDomain domain,
                      std::uint64_t max_block_size = UINT64_MAX);
    /// With `no_space`, the resource is appended to `failed_demotions`.
    Outcome plan_demotion(const Candidate& candidate);

    bool is_device_local(std::uint32_t type) const { return (device_local_types_ & bit(type)) != 0; }
    std::uint32_t get_host_types() const { return ~device_local_types_; }

    Context& context;
    const MigrationAllocator allocator;
    /// Of this pass. Each record stays valid until the current epoch completes.
    HostArray<AllocationRecord*> failed_demotions;

private:
    void choose_types(const AllocationRecord& record) const;
    bool is_candidate_valid(const Candidate& candidate) const;
    bool fits_pass(const Candidate& candidate);

    const MoveRecorder& recorder_;
    const std::uint32_t idle_frames_;
    const bool reports_failed_demotions_;
    std::uint32_t device_local_types_ = 0;

    std::uint64_t frame_ = 0;
    MoveLimits limits_;
    std::uint64_t planned_bytes_ = 0;
    std::chrono::steady_clock::time_point start_time_;
    HostArray<PlannedMove>* moves_ = nullptr;
    bool is_pass_full_ = false;
    Status status_;
};

}  // namespace ashlar::detail
