#include "report/page.hpp"
#include "report/report.hpp"

#include <ranges>

namespace ashlar::tools::report {
namespace {

using namespace dump;

Document to_document(const Occupancy& occupancy) {
    Document row;
    if (!occupancy.name.empty()) row["name"] = occupancy.name;
    row["blocks"] = occupancy.blocks;
    row["allocations"] = occupancy.allocations;
    row["committed_bytes"] = occupancy.get_committed_bytes();
    row["live_bytes"] = occupancy.live_bytes;
    row["wasted_bytes"] = occupancy.get_wasted_bytes();
    for (std::size_t gap = 0; gap < gap_names.size(); ++gap)
        row[std::string(gap_names[gap].key)] = occupancy.gap_bytes[gap];
    row["largest_gap_bytes"] = occupancy.largest_gap_bytes;
    return row;
}

Document to_document(const std::vector<Occupancy>& occupancies) {
    Document rows = Document::array();
    for (const Occupancy& occupancy : occupancies) rows.push_back(to_document(occupancy));
    return rows;
}

Document to_json_label(const std::string& label) { return label.empty() ? Document() : Document(label); }

void add_totals(Document& root, const Totals& totals, bool has_changes) {
    for (const auto& [attribute, groups] : std::views::zip(attributes, totals)) {
        Document& rows = root[std::string(attribute.plural_report_key)] = Document::array();
        for (const Group& group : groups) {
            Document& row = rows.emplace_back();
            row[std::string(attribute.report_key)] = to_json_label(group.label);
            row["bytes"] = group.bytes;
            row["count"] = group.count;
            if (!has_changes) continue;
            row["bytes_change"] = group.bytes_change;
            row["count_change"] = group.count_change;
        }
    }
}

}  // namespace

Document to_summary_document(const Dump& dump) {
    Document root;
    root["dump"] = dump.name;
    root["device"] = dump.device;
    root["total"] = to_document(dump.total);
    root["pools"] = to_document(dump.pools);
    root["worst_blocks"] = to_document(dump.worst_blocks);
    return root;
}

void write_json(std::ostream& out, const Dump& dump) {
    Document root = to_summary_document(dump);
    add_totals(root, compute_totals(dump), false);
    write_document(out, root);
}

void write_json(std::ostream& out, const Diff& diff) {
    Document root;
    root["old"] = to_summary_document(diff.old_dump);
    root["new"] = to_summary_document(diff.new_dump);
    add_totals(root, diff.changes, true);
    Document& rows = root["new_allocations"] = Document::array();
    for (const std::size_t index : diff.new_allocation_indices) {
        const Allocation& allocation = diff.new_dump.allocations[index];
        Document& row = rows.emplace_back();
        for (const auto& [attribute, label_index] : std::views::zip(attributes, allocation.label_indices))
            row[std::string(attribute.report_key)] = to_json_label(diff.new_dump.labels[label_index]);
        row["frame"] = allocation.frame ? Document(*allocation.frame) : Document();
        row["size"] = allocation.size;
    }
    write_document(out, root);
}

}  // namespace ashlar::tools::report
