// Counts instructions, by running one adapter of one case again under Valgrind's Callgrind.
#pragma once

#include "harness/suite.hpp"

namespace ashlar::bench {

/// Runs the work, and returns its unit count.
using CountedWork = std::function<double()>;

/// Adds a case whose only metric is the instructions per unit of the work that `prepare` returns. Without
/// Callgrind the case has no metric.
void add_instruction_case(const CaseRegistrar& registrar, const std::string& name, const std::string& metric,
                          const std::function<CountedWork()>& prepare);

/// Adds the instruction-count variant of the timed case `name`, if `Settings::instructions` is set.
inline void add_instruction_variant(const CaseRegistrar& registrar, const std::string& name,
                                    const std::string& metric, const std::function<CountedWork()>& prepare) {
    if (registrar.suite.settings.instructions)
        add_instruction_case(registrar, "instructions/" + name, metric, prepare);
}

}  // namespace ashlar::bench
