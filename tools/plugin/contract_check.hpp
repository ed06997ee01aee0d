// Runs random call sequences on an algorithm, each in a child process, and shrinks those that fail.
#pragma once

#include "contract/call_sequence.hpp"

#include <optional>

namespace ashlar::tools::contract {

struct Counterexample {
    /// Without any one of them, the sequence passes.
    std::vector<Call> calls;
    std::string violation;
    std::string error_output;  ///< Such as the message of a failed assertion.
};

struct CheckResult {
    std::uint64_t sequence_count = 0;
    std::uint64_t call_count = 0;
    std::optional<Counterexample> counterexample;  ///< The shortest that was found.
};

/// Runs four sequences for each seed. A crash and a call that does not return are failures too. The process
/// must have one thread. `reporter.report_violation` is not used.
CheckResult check_contract(const Algorithm& algorithm, Reporter reporter, std::uint64_t seed_count);

}  // namespace ashlar::tools::contract
