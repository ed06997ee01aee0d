// A comparison as a figure and a table for a paper.
#pragma once

#include "compare/ranking.hpp"

#include <iosfwd>

namespace ashlar::tools::report {

/// The Pareto plot of memory against driver time.
void write_svg(std::ostream& out, const compare::Comparison& comparison);
/// One `tabular`, which needs the package booktabs.
void write_latex(std::ostream& out, const compare::Comparison& comparison, compare::RankingOrder order);

/// Returns `text` as valid UTF-8 without control characters, with each of `replacements` applied.
std::string escape_text(const std::string& text, const std::map<char, std::string_view>& replacements);

}  // namespace ashlar::tools::report
