#pragma once

#include "report/targets.hpp"
#include "support/text_table.hpp"

#include <iosfwd>

namespace ashlar::bench {

/// Writes `heading` and a Markdown table whose header is `rows[0]`. Writes nothing if there is no other row.
void write_table(std::ostream& out, const std::string& heading, const std::vector<TableRow>& rows);

/// One table for the end-to-end cases on the real driver, and one for those in the model.
void write_end_to_end_tables(std::ostream& out, const Results& results);

/// Writes the evaluated targets, then every metric, as Markdown.
void write_markdown(std::ostream& out, const std::vector<Section>& targets, const Results& results);

/// Writes speed.svg, threads.svg, calls.svg and waste.svg: a bar for each case's ratio to VMA.
void write_plots(const std::filesystem::path& directory, const Results& results);

inline std::string strip_group_name(const std::string& name) { return name.substr(name.find('/') + 1); }

/// About three significant digits, and never an exponent.
std::string format_number(double value);

}  // namespace ashlar::bench
