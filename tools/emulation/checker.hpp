#pragma once

#include "emulation/process_log.hpp"
#include "simulated/memory_rules.hpp"

namespace ashlar::tools::emulation {

using ObjectList = std::vector<TrackedObject*>;

/// The `Checker` of simulated/memory_rules.hpp for one Vulkan call.
struct Checker {
    template <class... Args>
    bool check(bool condition, const char* rule, std::format_string<const Args&...> cause,
               const Args&... args) {
        if (condition) return true;
        ProcessLog::add_finding(log.statistics.violations, simulated::format_rule_name(rule),
                                call_names[call] + (": " + std::format(cause, args...)), list_objects());
        return false;
    }

    ProcessLog& log;
    Call call;
    /// The objects to report with a violation.
    std::function<ObjectList()> list_objects = [] { return ObjectList(); };
};

}  // namespace ashlar::tools::emulation
