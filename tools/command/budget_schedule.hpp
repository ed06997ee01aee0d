#pragma once

#include "emulation/protocol.hpp"

#include <string>
#include <vector>

namespace ashlar::tools::command {

/// Parses the steps of `--budget`, such as "50%@300" or "1GiB". Throws `std::invalid_argument`.
std::vector<emulation::BudgetStep> parse_budget_schedule(const std::vector<std::string>& texts);

}  // namespace ashlar::tools::command
