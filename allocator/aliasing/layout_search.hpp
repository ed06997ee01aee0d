// An exact search for a layout within a capacity. It builds the layout from the bottom up, with the section
// bound, dominance and decomposition of Moffitt, "MiniMalloc" (ASPLOS 2023). Unlike that solver it branches
// in any valley of the skyline, first where it failed before (Boussemart et al.'s constraint weighting).
#pragma once

#include "allocator/aliasing/conflict_graph.hpp"

namespace ashlar::detail {

/// Each decision takes an item that no unplaced conflicting item can lie below, and either places it at its
/// lowest offset or postpones it: then it must rest on an item that is not yet placed.
class LayoutSearch {
public:
    enum class Outcome : std::uint8_t { undecided, solved, infeasible };

    explicit LayoutSearch(const ConflictGraph& graph);
    Status initialize();

    /// Discards all decisions. It must precede the first step.
    void set_capacity(std::uint64_t capacity);
    /// Discards the decisions that have an untried alternative, and changes the order of candidates.
    void restart();
    /// Makes one decision, or backtracks over one.
    Result<Outcome> run_step();

    /// Valid after `Outcome::solved`.
    std::uint64_t get_offset(std::uint32_t index) const { return states_[index].supported_offset; }
    std::uint64_t get_work() const { return work_; }
    /// The number of failures since the last restart, or since it last placed more items than before.
    std::uint64_t get_stall_count() const { return stall_count_; }

private:
    /// An item's lowest possible offset times 2, plus 1 if it is postponed, so that the minimum over a
    /// section also tells whether an item can be placed there.
    using Level = std::uint64_t;
    static constexpr Level placed_level = UINT64_MAX;

    struct ItemState {
        Level level;
        std::uint64_t supported_offset;  ///< The lowest above the placed conflicting items.
    };
    struct ItemScore {
        double contention;  ///< Its number of sections, of which those far below the peak load count less.
        double failure_weight;
        double priority;  ///< Until the next restart.
    };
    struct Floor {
        Level level;               ///< The lowest of the section's items.
        std::uint32_t item_count;  ///< At that level.
    };
    struct Section {
        Floor floor;
        std::uint32_t link_count;      ///< Of unplaced items whose reach includes this section and the next.
        std::uint64_t unplaced_bytes;  ///< With each size padded to the least alignment.
        std::uint64_t max_padding;     ///< The top item's padding may exceed the capacity.
        double failure_weight;
    };
    template <class Value>
    struct Change {
        std::uint32_t index;
        Value old_value;
    };
    /// A placement whose alternative has not been tried.
    struct Decision {
        std::uint32_t item;
        std::uint32_t section;
        SectionRange component;
        std::size_t item_change_count;
        std::size_t floor_change_count;
    };
    /// A run of sections with equal floors, whose linked neighbours are higher.
    struct Valley {
        std::uint32_t section;
        SectionRange sections;
        SectionRange component;
    };

    // layout_branching.cpp
    std::optional<Valley> select_valley();
    std::uint32_t select_item(const Valley& valley);
    std::uint32_t find_local_minimum(std::uint32_t index);
    std::uint64_t get_floor_offset(std::uint32_t section) const { return sections_[section].floor.level / 2; }
    bool is_forced(std::uint32_t index, const Valley& valley) const;
    void compute_contentions();
    void compute_priorities();
    void on_section_failure(std::uint32_t section);

    void reset_state();
    /// Makes the decisions so far final, until the next restart.
    void discard_history();
    // The next three return false if no layout extends the new state.
    bool place_item(std::uint32_t index);
    bool postpone_item(std::uint32_t index);
    bool update_floors();
    void set_item_state(std::uint32_t index, ItemState state);
    void count_unplaced(std::uint32_t index, bool is_unplaced);
    Floor compute_floor(std::uint32_t section);
    void undo_changes(std::size_t item_change_count, std::size_t floor_change_count);
    bool is_interchangeable(std::uint32_t lhs, std::uint32_t rhs) const;
    std::uint64_t get_padded_size(std::uint32_t index) const;

    /// Visits the unplaced items that conflict with item `index`, some of them twice.
    template <class Visit>
    void visit_conflicts(std::uint32_t index, const Visit& visit) {
        const auto visit_unplaced = [&](std::uint32_t other) {
            ++work_;
            if (other != index && states_[other].level != placed_level) visit(other);
        };
        const SectionRange sections = graph_.items[index].sections;
        const IndexLists::List members = members_[sections.begin];
        for (const std::uint32_t other : members) visit_unplaced(other);
        // The last member begins in that section, and the items are sorted by their first section.
        for (std::uint32_t other = *(members.end() - 1) + 1;
             other < graph_.get_item_count() && graph_.items[other].sections.begin < sections.end; ++other)
            visit_unplaced(other);
        for (const std::uint32_t other : graph_.explicit_conflicts[index]) visit_unplaced(other);
    }

    const ConflictGraph& graph_;
    IndexLists members_;               ///< By section.
    HostArray<SectionRange> reaches_;  ///< By item: its sections, extended to its explicit conflicts'.
    HostArray<ItemScore> scores_;
    HostArray<ItemState> states_;
    HostArray<Section> sections_;
    HostArray<Change<ItemState>> item_changes_;
    HostArray<Change<Floor>> floor_changes_;
    HostArray<Decision> decisions_;

    std::uint64_t capacity_ = 0;
    /// The sections being solved. No unplaced item links them to any other.
    SectionRange component_;
    /// The sections of the items that changed since `update_floors`, and the lowest of their old levels.
    SectionRange dirty_sections_{UINT32_MAX, 0};
    Level min_dirty_level_ = placed_level;
    bool has_failed_ = false;
    bool is_exhaustive_ = true;  ///< False if an untried alternative was discarded: a failure proves nothing.
    std::uint32_t unplaced_count_ = 0;
    std::uint32_t min_unplaced_count_ = 0;  ///< Since the last restart.
    std::uint64_t restart_count_ = 0;
    std::uint64_t stall_count_ = 0;
    std::uint64_t work_ = 0;
};

}  // namespace ashlar::detail
