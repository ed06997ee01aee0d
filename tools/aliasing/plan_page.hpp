#pragma once

#include <ashlar/aliasing_planner.hpp>

#include <iosfwd>
#include <span>
#include <string>

namespace ashlar::tools::aliasing {

struct PlanPage {
    std::string title;
    std::string summary;
    std::span<const AliasingItem> items;
    std::span<const std::string> names;  ///< One for each item.
    std::optional<std::uint64_t> capacity;
};

/// One self-contained HTML file that draws time against offset, with a tooltip for each item.
void write_plan_page(std::ostream& out, const PlanPage& page, const AliasingPlan& plan);

}  // namespace ashlar::tools::aliasing
