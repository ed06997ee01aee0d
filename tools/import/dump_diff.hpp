// What changed between two dumps.
#pragma once

#include "import/dump_totals.hpp"

namespace ashlar::tools::dump {

struct Diff {
    Dump old_dump;
    Dump new_dump;
    /// The groups whose bytes or count changed, by descending `bytes_change`.
    Totals changes;
    /// Into `new_dump.allocations`, largest first: those without a counterpart of equal attributes, frame,
    /// kind and size in `old_dump`. A dump has no identifiers, and a moved allocation is not new.
    std::vector<std::size_t> new_allocation_indices;
};

Diff compute_diff(Dump old_dump, Dump new_dump);

}  // namespace ashlar::tools::dump
