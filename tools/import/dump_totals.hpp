// A dump's live bytes by tag, name and origin.
#pragma once

#include "import/dump.hpp"

namespace ashlar::tools::dump {

/// The allocations, slices and aliases that share one value of an attribute. `bytes` is the sum of their
/// `own_bytes`.
struct Group {
    std::string label;  ///< Empty for those that lack the attribute.
    std::uint64_t bytes = 0;
    std::uint64_t count = 0;
    // Since the older dump of a diff.
    std::int64_t bytes_change = 0;
    std::int64_t count_change = 0;

    Group& operator+=(const Group& other);
};

/// By attribute.
using Totals = std::array<std::vector<Group>, attributes.size()>;

/// The largest groups come first.
Totals compute_totals(const Dump& dump);

/// Whether any of `groups` has the attribute.
bool has_labels(const std::vector<Group>& groups);

}  // namespace ashlar::tools::dump
