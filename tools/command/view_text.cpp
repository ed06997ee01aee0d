#include "command/view_text.hpp"

#include "support/join.hpp"
#include "support/text_table.hpp"
#include "support/units.hpp"

#include <algorithm>
#include <format>
#include <functional>
#include <ranges>

namespace ashlar::tools::command {
namespace {

std::string format_occupancy_table(const char* title, const std::vector<dump::Occupancy>& occupancies) {
    if (occupancies.empty()) return "";
    std::vector<TableRow> rows{{title, "committed", "wasted", "largest gap"}};
    for (const dump::Occupancy& each : occupancies) {
        rows.push_back({each.name, format_bytes(each.get_committed_bytes()),
                        format_bytes(each.get_wasted_bytes()), format_bytes(each.largest_gap_bytes)});
    }
    return '\n' + format_table(rows);
}

std::string format_share(std::uint64_t bytes, std::uint64_t total_bytes) {
    return std::format("{:.1f}%", 100 * static_cast<double>(bytes) /
                                      static_cast<double>(std::max<std::uint64_t>(total_bytes, 1)));
}

std::string format_change(std::int64_t change, std::string (*format_magnitude)(std::uint64_t)) {
    if (change == 0) return "0";
    return (change > 0 ? '+' : '-') + format_magnitude(static_cast<std::uint64_t>(std::abs(change)));
}

/// A table for each attribute that is in use. `format_cells` gives the cells after a group's label.
std::string format_totals(const dump::Totals& totals, std::size_t max_row_count, const TableRow& titles,
                          const auto& format_cells) {
    std::string text;
    for (const auto& [attribute, groups] : std::views::zip(dump::attributes, totals)) {
        if (!dump::has_labels(groups)) continue;
        std::vector<TableRow> rows;
        const auto add_row = [&](std::string label, TableRow cells) {
            cells.insert(cells.begin(), std::move(label));
            rows.push_back(std::move(cells));
        };
        add_row(std::format("By {}", attribute.report_key), titles);
        for (const dump::Group& group : groups | std::views::take(max_row_count))
            add_row(group.label.empty() ? std::format("(no {})", attribute.report_key) : group.label,
                    format_cells(group));
        dump::Group remainder;
        for (const dump::Group& group : groups | std::views::drop(max_row_count)) remainder += group;
        if (groups.size() > max_row_count)
            add_row(std::format("({} more)", format_count(groups.size() - max_row_count)),
                    format_cells(remainder));
        text += '\n' + format_table(rows);
    }
    return text;
}

std::string format_new_allocations(const dump::Diff& diff, std::size_t max_row_count) {
    if (diff.new_allocation_indices.empty()) return "";
    std::vector<TableRow> rows{
        {std::format("New allocations ({})", format_count(diff.new_allocation_indices.size())), "size"}};
    for (const std::size_t index : diff.new_allocation_indices | std::views::take(max_row_count)) {
        const dump::Allocation& allocation = diff.new_dump.allocations[index];
        std::vector<std::string> parts;
        for (const std::uint32_t label_index : allocation.label_indices) {
            if (label_index != 0) parts.push_back(diff.new_dump.labels[label_index]);
        }
        if (parts.empty()) parts.emplace_back("(no name)");
        if (allocation.frame) parts.push_back(std::format("frame {}", *allocation.frame));
        rows.push_back({join_strings(parts, ", "), format_bytes(allocation.size)});
    }
    return '\n' + format_table(rows);
}

}  // namespace

std::string format_dump(const dump::Dump& dump, std::size_t max_row_count) {
    const dump::Occupancy& total = dump.total;
    const auto format_row = [&](std::string_view label, std::uint64_t bytes) -> TableRow {
        return {std::string(label), format_bytes(bytes), format_share(bytes, total.get_committed_bytes())};
    };
    std::vector<TableRow> rows{{"Committed", format_bytes(total.get_committed_bytes())},
                               format_row("Live", total.live_bytes),
                               format_row("Wasted", total.get_wasted_bytes())};
    for (std::size_t gap = 0; gap < dump::gap_names.size(); ++gap)
        rows.push_back(format_row(std::format("  {}", dump::gap_names[gap].label), total.gap_bytes[gap]));
    const auto format_cells = [&](const dump::Group& group) -> TableRow {
        return {format_bytes(group.bytes), format_share(group.bytes, total.live_bytes),
                format_count(group.count)};
    };

    const auto format_children = [&](compare::MapKind kind, const char* singular, const char* plural) {
        const auto count =
            static_cast<std::uint64_t>(std::ranges::count(dump.allocations, kind, &dump::Allocation::kind));
        return count == 0 ? ""
                          : std::format(" and {} {}", format_count(count), count == 1 ? singular : plural);
    };
    return std::format(
        "{}{} in {}{}\n\n{}{}{}{}", format_counted_noun(total.allocations, "allocation"),
        format_children(compare::MapKind::slice, "slice", "slices") +
            format_children(compare::MapKind::alias, "alias", "aliases"),
        format_counted_noun(total.blocks, "memory object"),
        dump.device.empty() ? "" : ", on " + escape_control_characters(dump.device), format_table(rows),
        format_totals(dump::compute_totals(dump), max_row_count, {"live", "share", "count"}, format_cells),
        format_occupancy_table("Pools", dump.pools),
        format_occupancy_table("Worst blocks", dump.worst_blocks));
}

std::string format_diff(const dump::Diff& diff, std::size_t max_row_count) {
    const auto format_row = [&](const char* label, auto get_value,
                                std::string (*format_value)(std::uint64_t)) -> TableRow {
        const std::uint64_t old_value = std::invoke(get_value, diff.old_dump.total);
        const std::uint64_t new_value = std::invoke(get_value, diff.new_dump.total);
        return {label, format_value(old_value), format_value(new_value),
                format_change(static_cast<std::int64_t>(new_value - old_value), format_value)};
    };
    const auto format_cells = [](const dump::Group& group) -> TableRow {
        return {format_change(group.bytes_change, format_bytes),
                format_change(group.count_change, format_count), format_bytes(group.bytes)};
    };
    return format_table({{"", diff.old_dump.name, diff.new_dump.name, "change"},
                         format_row("Committed", &dump::Occupancy::get_committed_bytes, format_bytes),
                         format_row("Live", &dump::Occupancy::live_bytes, format_bytes),
                         format_row("Allocations", &dump::Occupancy::allocations, format_count),
                         format_row("Memory objects", &dump::Occupancy::blocks, format_count)}) +
           format_totals(diff.changes, max_row_count, {"change", "count", "live now"}, format_cells) +
           format_new_allocations(diff, max_row_count);
}

}  // namespace ashlar::tools::command
