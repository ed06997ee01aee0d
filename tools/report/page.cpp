#include "report/page.hpp"

#include "report/page_text.hpp"

#include <ostream>
#include <unordered_map>

namespace ashlar::tools::report {
namespace {

template <class Item>
Document to_interval_columns(const std::vector<Item>& items) {
    Document columns;
    columns["size"] = to_column(items, &Item::size);
    columns["first"] = to_column(items, [](const Item& item) { return item.lifetime.first; });
    columns["end"] = to_column(items, [](const Item& item) { return item.lifetime.end; });
    return columns;
}

std::string serialize(const Document& document, int indent) {
    return document.dump(indent, ' ', false, Document::error_handler_t::replace);
}

}  // namespace

Document to_columns(const std::vector<compare::MapResource>& resources) {
    Document columns = to_interval_columns(resources);
    columns["kind"] = to_column(resources, &compare::MapResource::kind);
    Document labels = Document::array();
    std::unordered_map<std::string_view, std::size_t> numbers;
    columns["label"] = to_column(resources, [&](const compare::MapResource& resource) {
        const auto [known, is_new] = numbers.emplace(resource.label, numbers.size());
        if (is_new) labels.push_back(resource.label);
        return known->second;
    });
    columns["labels"] = std::move(labels);
    return columns;
}

Document to_columns(const compare::BlockMap& block_map) {
    Document columns;
    columns["groups"] = block_map.groups;
    columns["blocks"] = to_interval_columns(block_map.blocks);
    columns["blocks"]["group"] = to_column(block_map.blocks, &compare::MapBlock::group);
    columns["block"] = to_column(block_map.locations, [](const compare::MapLocation& location) {
        return location.block == compare::no_block ? -1 : std::int64_t{location.block};
    });
    columns["offset"] = to_column(block_map.locations, &compare::MapLocation::offset);
    return columns;
}

void write_document(std::ostream& out, const Document& document) { out << serialize(document, 2) << '\n'; }

void write_page(std::ostream& out, Page page, const Document& data) {
    out << page_before_data;
    // Without a '<', no name can end the script element that holds the data.
    const std::string text = serialize(data, -1);
    std::string_view rest = text;
    for (std::size_t at = 0; (at = rest.find('<')) != std::string_view::npos; rest.remove_prefix(at + 1))
        out << rest.substr(0, at) << "\\u003c";
    out << rest << page_after_data << shared_script << (page == Page::dump ? dump_script : comparison_script)
        << page_end;
}

}  // namespace ashlar::tools::report
