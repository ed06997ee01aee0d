// A comparison or a dump, for programs and for a browser. docs/compare.md and docs/profiling.md describe the
// formats.
#pragma once

#include "compare/compare.hpp"
#include "import/dump_diff.hpp"

#include <iosfwd>

namespace ashlar::tools::report {

void write_csv(std::ostream& out, const compare::Comparison& comparison);
void write_json(std::ostream& out, const compare::Comparison& comparison);
/// One self-contained file.
void write_html(std::ostream& out, const compare::Comparison& comparison);

void write_json(std::ostream& out, const dump::Dump& dump);
void write_html(std::ostream& out, const dump::Dump& dump);

void write_json(std::ostream& out, const dump::Diff& diff);
void write_html(std::ostream& out, const dump::Diff& diff);

}  // namespace ashlar::tools::report
