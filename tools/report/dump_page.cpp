// The data of the page for a dump, or for a diff of two.
#include "report/page.hpp"
#include "report/report.hpp"

#include <ranges>

namespace ashlar::tools::report {
namespace {

using namespace dump;

/// `is_diff` adds the changes. An attribute that is not in use is omitted.
Document to_total_columns(const Totals& totals, bool is_diff) {
    Document tables = Document::object();
    for (const auto& [attribute, groups] : std::views::zip(attributes, totals)) {
        if (!has_labels(groups)) continue;
        Document& columns = tables[std::string(attribute.report_key)];
        Document labels = Document::array();
        for (const Group& group : groups) labels.push_back(group.label);
        columns["label"] = std::move(labels);
        columns["bytes"] = to_column(groups, &Group::bytes);
        columns["count"] = to_column(groups, &Group::count);
        if (!is_diff) continue;
        columns["bytes_change"] = to_column(groups, &Group::bytes_change);
        columns["count_change"] = to_column(groups, &Group::count_change);
    }
    return tables;
}

Document to_allocation_columns(const Dump& dump) {
    Document columns;
    columns["size"] = to_column(dump.allocations, &Allocation::size);
    columns["own_bytes"] = to_column(dump.allocations, &Allocation::own_bytes);
    columns["kind"] = to_column(dump.allocations, &Allocation::kind);
    columns["frame"] = to_column(dump.allocations, [](const Allocation& allocation) {
        return allocation.frame ? static_cast<std::int64_t>(*allocation.frame) : -1;
    });
    for (std::size_t index = 0; index < attributes.size(); ++index) {
        columns[std::string(attributes[index].report_key)] =
            to_column(dump.allocations,
                      [index](const Allocation& allocation) { return allocation.label_indices[index]; });
    }
    columns["labels"] = dump.labels;
    return columns;
}

Document to_page_data(const Dump& dump) {
    Document data = to_summary_document(dump);
    data["pool_map_indices"] = to_column(dump.pools, &Occupancy::map_index);
    data["worst_block_map_indices"] = to_column(dump.worst_blocks, &Occupancy::map_index);
    for (const GapName& name : gap_names) {
        Document& item = data["gaps"].emplace_back();
        item["key"] = name.key;
        item["label"] = name.label;
    }
    data["totals"] = to_total_columns(compute_totals(dump), false);
    data["resources"] = to_allocation_columns(dump);
    data["arrangement"] = to_columns(dump.block_map);
    data["arrangement"]["blocks"]["key"] = dump.block_keys;
    return data;
}

}  // namespace

void write_html(std::ostream& out, const Dump& dump) { write_page(out, Page::dump, to_page_data(dump)); }

void write_html(std::ostream& out, const Diff& diff) {
    Document data = to_page_data(diff.new_dump);
    data["old"] = to_summary_document(diff.old_dump);
    data["changes"] = to_total_columns(diff.changes, true);
    data["new_resources"] = diff.new_allocation_indices;
    write_page(out, Page::dump, data);
}

}  // namespace ashlar::tools::report
