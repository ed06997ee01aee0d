// The heuristics of the search. They decide how soon it finds a layout, not whether it does.
#include "allocator/aliasing/layout_search.hpp"

#include <ashlar/bits.hpp>

#include <cmath>

namespace ashlar::detail {
namespace {

// Measured on MiniMalloc's instances and on planted problems. A factor of 2 in any changes little.
constexpr double valley_edge_factor = 2;  // An item at an end of the valley leaves the rest in one piece.
constexpr double flush_top_factor = 12;   // One that is also level with the floor beyond merges two steps.
constexpr double item_failure_weight = 0.05;
constexpr double item_weight_decay = 0.9;  // at each restart
constexpr double section_weight_decay = 0.3;
/// Bounds the cost of a step in a long problem, which is then solved from its beginning to its end.
constexpr std::uint32_t max_scanned_sections = 512;

/// Uniform over [0, 1), from SplitMix64's output function.
double hash_to_fraction(std::uint64_t value) {
    value *= 0x9E3779B97F4A7C15;
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
    value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
    return static_cast<double>(value >> 40) / (1 << 24);
}

}  // namespace

/// Chooses the section with the most failures for each candidate item, among those in a valley.
std::optional<LayoutSearch::Valley> LayoutSearch::select_valley() {
    std::optional<Valley> best;
    double best_score = 0;
    const auto is_linked_to_next = [&](std::uint32_t section) { return sections_[section].link_count != 0; };
    std::uint32_t end = component_.begin;
    for (std::uint32_t begin = end; begin < component_.end; begin = end) {
        if (best && begin - component_.begin > max_scanned_sections) break;
        const std::uint64_t floor = get_floor_offset(begin);
        for (end = begin + 1; is_linked_to_next(end - 1) && get_floor_offset(end) == floor;) ++end;
        if (floor == placed_level / 2 || (is_linked_to_next(end - 1) && get_floor_offset(end) < floor) ||
            (begin != 0 && is_linked_to_next(begin - 1) && get_floor_offset(begin - 1) < floor))
            continue;
        for (std::uint32_t index = begin; index < end; ++index) {
            const Section& section = sections_[index];
            // A floor of only postponed items rises without a decision, so it comes first.
            const double candidate_count = section.floor.level % 2 != 0 ? 0.01 : section.floor.item_count;
            if (1 + section.failure_weight <= best_score * candidate_count) continue;
            best_score = (1 + section.failure_weight) / candidate_count;
            best = Valley{index, {begin, end}, {begin, end}};
        }
    }
    work_ += end - component_.begin;
    if (!best) return best;
    SectionRange& component = best->component;
    while (component.begin != 0 && is_linked_to_next(component.begin - 1)) --component.begin;
    while (component.end < end && is_linked_to_next(component.end - 1)) ++component.end;
    if (is_linked_to_next(component.end - 1)) component.end = component_.end;
    return best;
}

std::uint32_t LayoutSearch::select_item(const Valley& valley) {
    const Level level = sections_[valley.section].floor.level;
    std::uint32_t best = 0;
    double best_score = -1;
    work_ += members_[valley.section].size();
    for (const std::uint32_t index : members_[valley.section]) {
        if (states_[index].level != level) continue;
        if (is_forced(index, valley)) return index;
        const ConflictGraph::Item& item = graph_.items[index];
        const auto get_edge_factor = [&](std::uint32_t outer_section) {
            const bool is_flush =
                outer_section < sections_.size() && get_floor_offset(outer_section) == level / 2 + item.size;
            return is_flush ? flush_top_factor : valley_edge_factor;
        };
        double score = scores_[index].priority;
        if (item.sections.begin == valley.sections.begin) score *= get_edge_factor(item.sections.begin - 1);
        if (item.sections.end == valley.sections.end) score *= get_edge_factor(item.sections.end);
        if (score <= best_score) continue;
        best_score = score;
        best = index;
    }
    // Within its sections no item is lower, but an explicit conflict may be.
    return graph_.explicit_conflicts[best].size() == 0 ? best : find_local_minimum(best);
}

std::uint32_t LayoutSearch::find_local_minimum(std::uint32_t index) {
    for (std::uint32_t previous = UINT32_MAX; previous != index;) {
        previous = index;
        visit_conflicts(previous, [&](std::uint32_t other) {
            if (states_[other].level / 2 < states_[index].level / 2) index = other;
        });
    }
    return index;
}

/// An item that spans a flat component can move to the bottom of any layout of it, if the items that move up
/// stay aligned.
bool LayoutSearch::is_forced(std::uint32_t index, const Valley& valley) const {
    const ConflictGraph::Item& item = graph_.items[index];
    return item.sections == valley.component && valley.sections == valley.component &&
           padding_for(item.size, graph_.max_alignment) == 0;
}

void LayoutSearch::on_section_failure(std::uint32_t section) {
    sections_[section].failure_weight += 1;
    for (const std::uint32_t index : members_[section]) {
        if (states_[index].level != placed_level) scores_[index].failure_weight += item_failure_weight;
    }
}

void LayoutSearch::compute_contentions() {
    for (std::uint32_t section = 0; section < graph_.get_section_count(); ++section) {
        const double load =
            static_cast<double>(graph_.loads[section]) / static_cast<double>(graph_.lower_bound);
        for (const std::uint32_t index : members_[section])
            scores_[index].contention += load * load * load * load;
    }
}

/// No one order suits every problem, so the influence of size and of noise differs in each restart.
void LayoutSearch::compute_priorities() {
    for (Section& section : sections_) section.failure_weight *= section_weight_decay;
    const std::uint64_t seed = restart_count_ << 32;
    const double noise_amplitude = 1.7 * hash_to_fraction(seed);
    for (std::uint32_t index = 0; index < graph_.get_item_count(); ++index) {
        const double size_root = std::sqrt(static_cast<double>(graph_.items[index].size));
        const double size_factors[] = {size_root, 1, std::sqrt(size_root)};
        const double noise = 1 + noise_amplitude * hash_to_fraction(seed + 1 + index);
        ItemScore& score = scores_[index];
        score.failure_weight *= item_weight_decay;
        score.priority =
            (1 + score.failure_weight) * score.contention * size_factors[restart_count_ % 3] * noise * noise;
    }
    work_ += 4 * std::uint64_t{graph_.get_item_count()};
}

}  // namespace ashlar::detail
