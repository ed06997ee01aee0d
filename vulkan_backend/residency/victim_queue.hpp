#pragma once

#include "vulkan_backend/residency/migration_planner.hpp"

#include <optional>

namespace ashlar::detail {

/// The resources in a heap's open blocks, lowest rank first. `mark_used` maintains no order, so this is a
/// snapshot that serves several steps, and drops the entries that have been used since.
class VictimQueue {
public:
    VictimQueue(MigrationPlanner& planner, std::uint32_t type_bits)
        : planner_(planner), type_bits_(type_bits), heap_(planner.context.get_host()) {}

    /// With its current rank.
    std::optional<Candidate> peek_lowest();
    void pop_lowest();

private:
    void scan_resources();
    std::optional<Candidate> validate_entry(const Candidate& entry) const;

    MigrationPlanner& planner_;
    const std::uint32_t type_bits_;
    HostArray<Candidate> heap_;
    std::uint64_t scan_frame_ = 0;
    bool has_mixed_priorities_ = false;
};

}  // namespace ashlar::detail
