#pragma once

#include "vulkan_backend/residency/migration_planner.hpp"

namespace ashlar::detail {

/// The resources in host memory that have been used within `max_reuse_frames`.
class PromotionQueue {
public:
    /// `may_displace` is false for a resource that is likely to be used only once.
    using Visit = FunctionRef<void(const Candidate& candidate, bool may_displace)>;

    explicit PromotionQueue(MigrationPlanner& planner) : planner_(planner) {}
    PromotionQueue(const PromotionQueue&) = delete;
    PromotionQueue& operator=(const PromotionQueue&) = delete;
    ~PromotionQueue();

    /// Adds the resources that `mark_used` has queued. Returns whether there were any.
    bool take_new_uses();
    bool is_empty() const { return first_ == nullptr; }
    /// Removes the entries that have expired, and visits those that can move now, under the shard's lock.
    void for_each_candidate(Visit visit);

private:
    bool visit_entry(ResidencyState& state, Visit visit) const;

    MigrationPlanner& planner_;
    ResidencyState* first_ = nullptr;
};

}  // namespace ashlar::detail
