#pragma once

#include "vulkan_backend/residency/block_closer.hpp"
#include "vulkan_backend/residency/victim_queue.hpp"

namespace ashlar::detail {

/// The residency policy of one device-local heap.
///
/// A request is a resource that needs a range in the heap's open blocks: a used one in host memory, or an
/// evacuee of a closed block. Requests are served by descending rank. One that fits no hole demotes resources
/// that it can displace, and takes their ranges when the clock has passed the copies. Blocks are closed when
/// the heap exceeds its target, or when its holes are too small for a request.
class HeapBalancer {
public:
    HeapBalancer(MigrationPlanner& planner, std::uint32_t heap, double headroom);
    HeapBalancer(const HeapBalancer&) = delete;
    HeapBalancer& operator=(const HeapBalancer&) = delete;
    ~HeapBalancer() { closer_.reopen_blocks(); }

    std::uint32_t get_heap() const { return heap_; }
    /// Whether `plan_moves` may have something to do.
    bool has_work() const;
    bool is_waiting_for_release() const {
        return has_work() && (pending_bytes_ != 0 || totals_.closed_bytes != 0);
    }
    /// Starts a pass.
    void clear_requests() { requests_.clear(); }
    void add_promotion(const Candidate& candidate, bool may_displace);
    void plan_moves();
    /// Promotes resources that have spilled at their creation, while a quarter of the target stays free.
    /// Returns false if it has found none.
    bool promote_spilled();

private:
    struct Request {
        Candidate candidate;
        bool is_evacuee;
        bool may_displace;
    };

    /// Ranges that become holes when `epoch` completes.
    struct PendingRelease {
        Epoch epoch;
        std::uint64_t bytes;
    };

    std::uint64_t get_target_bytes() const;
    /// The free bytes that are kept for the next promotions, which then need not wait for a demotion.
    std::uint64_t get_reserve_bytes() const { return target_bytes_ / 8; }
    /// The free bytes up to which an evacuee that fits no hole demotes others.
    std::uint64_t get_evacuation_reserve_bytes() const { return 2 * get_reserve_bytes(); }
    std::uint64_t get_block_allowance() const { return saturating_sub(target_bytes_, used_bytes_); }
    std::uint64_t get_free_bytes() const { return totals_.hole_bytes + get_block_allowance(); }

    void measure_heap();
    void shrink_to_target();
    MigrationPlanner::Outcome plan_placement(const Candidate& candidate, bool may_add_block);
    bool serve_evacuee(const Candidate& evacuee);
    void cancel_compaction();
    void serve_promotion(const Request& request);
    bool demote_victim(const Rank& rank);
    void close_blocks_for_promotion();

    MigrationPlanner& planner_;
    const std::uint32_t heap_;
    const double headroom_;
    VictimQueue victims_;
    BlockCloser closer_;
    HostArray<Request> requests_;
    HostArray<PendingRelease> pending_releases_;

    // A search for blocks to close visits every resource, so one that fails is not repeated at once.
    std::uint64_t next_shrink_frame_ = 0;
    std::uint64_t next_compaction_frame_ = 0;
    std::uint64_t compaction_backoff_frames_ = 0;

    // Of the current pass.
    std::uint64_t target_bytes_ = 0;
    std::uint64_t used_bytes_ = 0;
    BlockCloser::Totals totals_;
    std::uint64_t pending_bytes_ = 0;
    std::uint64_t waiting_bytes_ = 0;     // of the requests that did not fit
    std::uint64_t min_waiting_size_ = 0;  // of a promotion among those, or UINT64_MAX
    Rank last_waiting_rank_;              // among those
    std::uint64_t claimed_bytes_ = 0;     // by those that can displace the current request
    bool is_shrinking_ = false;
};

}  // namespace ashlar::detail
