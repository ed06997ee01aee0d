// The data that the page's scripts read.
#pragma once

#include "compare/compare.hpp"
#include "import/dump.hpp"
#include "json/json_field.hpp"

#include <iosfwd>

namespace ashlar::tools::report {

using Document = nlohmann::ordered_json;

// The parts of the JSON reports that the pages extend.
Document to_document(const compare::Comparison& comparison);
Document to_summary_document(const dump::Dump& dump);

// Struct-of-arrays encodings, which are much smaller than one JSON object per item.
template <class Item, class Select>
Document to_column(const std::vector<Item>& items, Select select) {
    Document values = Document::array();
    for (const Item& item : items) values.push_back(static_cast<std::int64_t>(std::invoke(select, item)));
    return values;
}

Document to_columns(const std::vector<compare::MapResource>& resources);
Document to_columns(const compare::BlockMap& block_map);

/// Bytes that are not UTF-8, as a file's name may have, become U+FFFD.
void write_document(std::ostream& out, const Document& document);

enum class Page : std::uint8_t { comparison, dump };

void write_page(std::ostream& out, Page page, const Document& data);

}  // namespace ashlar::tools::report
