// The state of the search, its propagation and its backtracking.
#include "allocator/aliasing/layout_search.hpp"

#include <ashlar/bits.hpp>

namespace ashlar::detail {
namespace {

/// A branch logs a change for each pair of conflicting items. This many take 96 MiB.
constexpr std::size_t max_logged_change_count = std::size_t{1} << 22;

}  // namespace

LayoutSearch::LayoutSearch(const ConflictGraph& graph)
    : graph_(graph),
      members_(graph.host),
      reaches_(graph.host),
      scores_(graph.host),
      states_(graph.host),
      sections_(graph.host),
      item_changes_(graph.host),
      floor_changes_(graph.host),
      decisions_(graph.host) {}

Status LayoutSearch::initialize() {
    const std::uint32_t item_count = graph_.get_item_count();
    ASHLAR_TRY(members_.build(graph_.get_section_count(), [&](const auto& add) {
        for (std::uint32_t index = 0; index < item_count; ++index) {
            const SectionRange sections = graph_.items[index].sections;
            for (std::uint32_t section = sections.begin; section < sections.end; ++section)
                add(section, index);
        }
    }));
    ASHLAR_TRY(reaches_.grow_to(item_count));
    ASHLAR_TRY(scores_.grow_to(item_count));
    ASHLAR_TRY(states_.grow_to(item_count));
    ASHLAR_TRY(decisions_.reserve(item_count));
    ASHLAR_TRY(sections_.grow_to(graph_.get_section_count()));
    for (std::uint32_t index = 0; index < item_count; ++index) {
        reaches_[index] = graph_.items[index].sections;
        for (const std::uint32_t other : graph_.explicit_conflicts[index])
            reaches_[index].extend_to(graph_.items[other].sections);
        const std::uint64_t padding = get_padded_size(index) - graph_.items[index].size;
        const SectionRange sections = graph_.items[index].sections;
        for (std::uint32_t section = sections.begin; section < sections.end; ++section)
            sections_[section].max_padding = (std::max)(sections_[section].max_padding, padding);
        count_unplaced(index, true);
    }
    compute_contentions();
    return {};
}

void LayoutSearch::set_capacity(std::uint64_t capacity) {
    capacity_ = capacity;
    reset_state();
    restart();
}

void LayoutSearch::reset_state() {
    discard_history();
    for (std::uint32_t index = 0; index < graph_.get_item_count(); ++index) {
        if (states_[index].level == placed_level) count_unplaced(index, true);
        states_[index] = {};
    }
    for (std::uint32_t section = 0; section < graph_.get_section_count(); ++section)
        sections_[section].floor = {0, static_cast<std::uint32_t>(members_[section].size())};
    has_failed_ = false;
    is_exhaustive_ = true;
}

void LayoutSearch::discard_history() {
    is_exhaustive_ &= decisions_.empty();
    decisions_.clear();
    item_changes_.clear();
    floor_changes_.clear();
}

void LayoutSearch::restart() {
    if (!is_exhaustive_) reset_state();
    if (!decisions_.empty()) {
        undo_changes(decisions_[0].item_change_count, decisions_[0].floor_change_count);
        decisions_.clear();
        has_failed_ = false;
    }
    component_ = {0, graph_.get_section_count()};
    stall_count_ = 0;
    min_unplaced_count_ = unplaced_count_;
    compute_priorities();
    ++restart_count_;
}

Result<LayoutSearch::Outcome> LayoutSearch::run_step() {
    if (item_changes_.size() + floor_changes_.size() > max_logged_change_count) discard_history();
    if (has_failed_ && decisions_.empty() && !is_exhaustive_) restart();
    // A step changes each item and each floor at most once.
    ASHLAR_TRY(item_changes_.reserve(item_changes_.size() + states_.size()));
    ASHLAR_TRY(floor_changes_.reserve(floor_changes_.size() + sections_.size()));

    if (has_failed_) {
        stall_count_ = unplaced_count_ < min_unplaced_count_ ? 0 : stall_count_ + 1;
        min_unplaced_count_ = (std::min)(min_unplaced_count_, unplaced_count_);
        if (decisions_.empty()) return Outcome::infeasible;
        const Decision decision = decisions_.back();
        decisions_.pop_back();
        undo_changes(decision.item_change_count, decision.floor_change_count);
        component_ = decision.component;
        sections_[decision.section].failure_weight += 1;
        has_failed_ = !postpone_item(decision.item);
        return Outcome::undecided;
    }

    const std::optional<Valley> valley = select_valley();
    if (!valley) {
        if (component_ == SectionRange{0, graph_.get_section_count()}) return Outcome::solved;
        // The component is solved. No other layout of it can help the rest, so its alternatives are dropped.
        while (!decisions_.empty() && component_.contains(decisions_.back().component)) decisions_.pop_back();
        component_ =
            decisions_.empty() ? SectionRange{0, graph_.get_section_count()} : decisions_.back().component;
        return Outcome::undecided;
    }

    component_ = valley->component;
    const std::uint32_t index = select_item(*valley);
    if (states_[index].level % 2 != 0) {
        has_failed_ = !postpone_item(index);
    } else {
        if (!is_forced(index, *valley))
            decisions_.push_reserved(
                {index, valley->section, component_, item_changes_.size(), floor_changes_.size()});
        has_failed_ = !place_item(index);
    }
    return Outcome::undecided;
}

bool LayoutSearch::place_item(std::uint32_t index) {
    const std::uint64_t offset = states_[index].supported_offset;
    const std::uint64_t end = offset + graph_.items[index].size;
    set_item_state(index, {placed_level, offset});
    count_unplaced(index, false);
    bool is_feasible = end <= capacity_;
    visit_conflicts(index, [&](std::uint32_t other) {
        const ItemState state = states_[other];
        const std::uint64_t supported_offset = align_up(end, graph_.items[other].alignment);
        if (supported_offset <= state.supported_offset) return;
        // If `other` was refuted at `offset`, then so is this pair in the opposite order.
        const bool stays_postponed =
            state.level % 2 != 0 && state.supported_offset == offset && is_interchangeable(index, other);
        set_item_state(other, {2 * supported_offset + (stays_postponed ? 1 : 0), supported_offset});
        is_feasible &= supported_offset + graph_.items[other].size <= capacity_;
    });
    return update_floors() && is_feasible;
}

bool LayoutSearch::postpone_item(std::uint32_t index) {
    const ConflictGraph::Item& item = graph_.items[index];
    const ItemState state = states_[index];
    std::uint64_t min_begin = UINT64_MAX;
    std::uint64_t min_end = UINT64_MAX;
    visit_conflicts(index, [&](std::uint32_t other) {
        const std::uint64_t begin = states_[other].level / 2;
        min_begin = (std::min)(min_begin, begin);
        min_end = (std::min)(min_end, begin + graph_.items[other].size);
    });
    // Dominance: its supported offset stays free, so it could move down to where it was refuted.
    if (state.supported_offset + item.size <= min_begin) return false;
    const std::uint64_t offset = align_up(min_end, item.alignment);
    if (offset + item.size > capacity_) return false;

    set_item_state(index, {2 * offset + 1, state.supported_offset});
    // The refutation also holds for identical items, which are adjacent in the graph.
    for (std::uint32_t other = index + 1;
         other < graph_.get_item_count() && graph_.items[other].size == item.size &&
         is_interchangeable(index, other);
         ++other) {
        if (state.level % 2 == 0 && states_[other].level == state.level)
            set_item_state(other, states_[index]);
    }
    return update_floors();
}

bool LayoutSearch::update_floors() {
    const SectionRange dirty_sections = std::exchange(dirty_sections_, {UINT32_MAX, 0});
    const Level min_dirty_level = std::exchange(min_dirty_level_, placed_level);
    for (std::uint32_t index = dirty_sections.begin; index < dirty_sections.end; ++index) {
        Section& section = sections_[index];
        ++work_;
        if (section.floor.level / 2 < min_dirty_level / 2) continue;
        floor_changes_.push_reserved({index, section.floor});
        section.floor = compute_floor(index);
        if (section.unplaced_bytes != 0 &&
            section.floor.level / 2 + section.unplaced_bytes > capacity_ + section.max_padding) {
            on_section_failure(index);
            return false;
        }
    }
    return true;
}

void LayoutSearch::set_item_state(std::uint32_t index, ItemState state) {
    item_changes_.push_reserved({index, states_[index]});
    dirty_sections_.extend_to(graph_.items[index].sections);
    min_dirty_level_ = (std::min)(min_dirty_level_, states_[index].level);
    states_[index] = state;
}

void LayoutSearch::count_unplaced(std::uint32_t index, bool is_unplaced) {
    const SectionRange sections = graph_.items[index].sections;
    const std::uint64_t size = get_padded_size(index);
    unplaced_count_ += is_unplaced ? 1 : UINT32_MAX;
    for (std::uint32_t section = sections.begin; section < sections.end; ++section)
        sections_[section].unplaced_bytes += is_unplaced ? size : 0 - size;
    const SectionRange reach = reaches_[index];
    for (std::uint32_t section = reach.begin; section + 1 < reach.end; ++section)
        sections_[section].link_count += is_unplaced ? 1 : UINT32_MAX;
    work_ += reach.end - reach.begin;
}

LayoutSearch::Floor LayoutSearch::compute_floor(std::uint32_t section) {
    const IndexLists::List members = members_[section];
    work_ += members.size();
    Floor floor{placed_level, 0};
    for (const std::uint32_t index : members) floor.level = (std::min)(floor.level, states_[index].level);
    for (const std::uint32_t index : members) floor.item_count += states_[index].level == floor.level ? 1 : 0;
    return floor;
}

void LayoutSearch::undo_changes(std::size_t item_change_count, std::size_t floor_change_count) {
    for (; item_changes_.size() > item_change_count; item_changes_.pop_back()) {
        const auto& [index, state] = item_changes_.back();
        if (states_[index].level == placed_level) count_unplaced(index, true);
        states_[index] = state;
    }
    for (; floor_changes_.size() > floor_change_count; floor_changes_.pop_back())
        sections_[floor_changes_.back().index].floor = floor_changes_.back().old_value;
}

/// Whether one item directly on the other can swap with it, without effect on any third.
bool LayoutSearch::is_interchangeable(std::uint32_t lhs, std::uint32_t rhs) const {
    const auto is_swappable = [&](std::uint32_t index) {
        return graph_.explicit_conflicts[index].size() == 0 &&
               padding_for(graph_.items[index].size, graph_.items[index].alignment) == 0;
    };
    return graph_.items[lhs].sections == graph_.items[rhs].sections &&
           graph_.items[lhs].alignment == graph_.items[rhs].alignment && is_swappable(lhs) &&
           is_swappable(rhs);
}

std::uint64_t LayoutSearch::get_padded_size(std::uint32_t index) const {
    return align_up(graph_.items[index].size, graph_.min_alignment);
}

}  // namespace ashlar::detail
