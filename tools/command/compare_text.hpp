#pragma once

#include "compare/ranking.hpp"

namespace ashlar::tools::command {

/// One table per trace and device, then the ranking, which comes last so that it stays visible in a terminal.
std::string format_comparison(const compare::Comparison& comparison, compare::RankingOrder order);

std::string format_metric(double value, compare::Unit unit);

}  // namespace ashlar::tools::command
