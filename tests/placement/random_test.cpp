// Seeded random calls on every algorithm, against the interval model.
#include "placement/placement_model_test.hpp"
#include "support/counting_host.hpp"

namespace ashlar::test {

TEST_CASE("2,500 random calls agree with the interval model") {
    const Algorithm& algorithm = generate_algorithm();
    const unsigned size_bits = GENERATE(6U, 12U, 24U, 62U);
    const std::uint64_t seed = GENERATE(1U, 2U, 3U);
    CAPTURE(algorithm.name, size_bits, seed);
    const auto placement = algorithm.create({});
    PlacementModelTest model_test(*placement, seed, size_bits);
    model_test.run(2500);
    CHECK(model_test.get_range_count() > 100);
}

TEST_CASE("failing the Nth host allocation changes no state and leaks nothing, for every N") {
    const Algorithm& algorithm = generate_algorithm();
    bool has_failed = true;
    std::size_t successes = 0;
    for (; has_failed; ++successes) {
        CAPTURE(algorithm.name, successes);
        CountingHost host;
        host.fail_after(successes);
        if (const auto placement = algorithm.create(host.get_host_memory())) {
            PlacementModelTest model_test(*placement, 1, 30);
            model_test.run(750);
            CHECK(model_test.checked.get_host_failure_count() == (host.has_failed() ? 1 : 0));
        }
        CHECK(host.get_live_bytes() == 0);
        has_failed = host.has_failed();
    }
    CHECK(successes > 2);
}

}  // namespace ashlar::test
