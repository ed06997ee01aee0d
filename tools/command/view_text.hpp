// The text that `ashlar view` prints. Each total has up to `max_row_count` rows, and one for the remainder.
#pragma once

#include "import/dump_diff.hpp"

namespace ashlar::tools::command {

std::string format_dump(const dump::Dump& dump, std::size_t max_row_count);
std::string format_diff(const dump::Diff& diff, std::size_t max_row_count);

}  // namespace ashlar::tools::command
