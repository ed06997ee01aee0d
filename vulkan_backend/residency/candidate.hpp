#pragma once

#include "vulkan_backend/context/context.hpp"

#include <tuple>

namespace ashlar::detail {

/// A reuse within this many frames shows that a resource belongs to the working set.
inline constexpr std::uint64_t max_reuse_frames = 32;

/// A resource's claim to device-local memory. The lowest is demoted first.
struct Rank {
    bool is_active = false;  // not idle
    float priority = 0;
    std::uint64_t last_use_frame = 0;

    bool operator<(const Rank& rhs) const {
        return std::tie(is_active, priority, last_use_frame) <
               std::tie(rhs.is_active, rhs.priority, rhs.last_use_frame);
    }
    /// Active resources of one priority never displace each other, so a working set that exceeds the budget
    /// does not thrash.
    bool can_displace(const Rank& victim) const {
        return victim < *this && (!victim.is_active || victim.priority != priority);
    }
};

/// A snapshot of a resource that may migrate. Other threads may free the resource, so it is valid only if the
/// record still matches it under the shard's lock.
struct Candidate {
    AllocationRecord* record = nullptr;
    Shard* shard = nullptr;
    Block* block = nullptr;
    Rank rank;
    std::uint64_t size = 0;
    std::uint8_t alignment_log2 = 0;
    ResourceKind kind = ResourceKind::unknown;
    std::uint8_t device_type = 0;
    std::uint8_t host_type = 0;

    /// Whether a destination for `other` suits this resource too.
    bool has_same_requirements(const Candidate& other) const {
        return std::tie(block, size, alignment_log2, kind, device_type, host_type) ==
               std::tie(other.block, other.size, other.alignment_log2, other.kind, other.device_type,
                        other.host_type);
    }
};

}  // namespace ashlar::detail
