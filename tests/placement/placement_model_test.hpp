#pragma once

#include "contract/call_sequence.hpp"
#include "placement/helpers.hpp"

/// Like REQUIRE, but with no Catch2 overhead when the condition is true.
#define ENSURE(...) \
    if (const bool holds = static_cast<bool>(__VA_ARGS__); !holds) FAIL(#__VA_ARGS__)

namespace ashlar::test {

using tools::contract::Model;

/// Makes the random calls of `ashlar check-algorithm` on a placement. A violation of the contract throws.
class PlacementModelTest : public tools::contract::CallPlayer {
public:
    PlacementModelTest(Placement& placement, std::uint64_t seed, unsigned size_bits)
        : CallPlayer(placement), seed_(seed), size_bits_(size_bits) {}

    /// Ends with every range freed.
    void run(unsigned step_count) {
        for (const auto& call : tools::contract::generate_calls(seed_, size_bits_, step_count)) play(call);
    }

    /// Hook for algorithm-specific checks.
    decltype(checked.on_allocate)& on_allocate = checked.on_allocate;

private:
    std::uint64_t seed_;
    unsigned size_bits_;
};

}  // namespace ashlar::test
