#pragma once

#include <cstdint>

namespace ashlar::detail {

/// What decides whether an arena is worth defragmenting.
struct ArenaDefragmentationState {
    enum class Demand : std::uint8_t {
        none,
        moves_skipped,  // the last run might have gained more under other limits
        requested,      // an allocation has failed as `fragmented`, or a run was restarted
    };

    bool may_gain() const { return freed_bytes != 0 || demand != Demand::none; }
    void on_run_finished(bool has_skipped_moves) {
        freed_bytes = 0;
        demand = has_skipped_moves ? Demand::moves_skipped : Demand::none;
    }

    std::uint64_t freed_bytes = 0;  // since the last run finished
    Demand demand = Demand::none;
    bool is_being_planned = false;
};

}  // namespace ashlar::detail
