#include "device/zero_cost_device.hpp"
#include "fuzz/api/fuzz_driver.hpp"
#include "support/catch.hpp"
#include "support/threads.hpp"

namespace ashlar::test {
namespace {

void run_seeds(std::uint64_t first, std::uint64_t count) {
    FuzzDriver::Counters sum;
    for (std::uint64_t seed = first; seed < first + count; ++seed) {
        CAPTURE(seed);
        FuzzDriver::Counters counters;
        REQUIRE_NOTHROW(counters = run_fuzz_input(FuzzInput(seed), 250));
        sum.failures += counters.failures;
        sum.moves += counters.moves;
        sum.migrations += counters.migrations;
        sum.growths += counters.growths;
        sum.readbacks += counters.readbacks;
        sum.aliases += counters.aliases;
        sum.bindings += counters.bindings;
        sum.nested_operations += counters.nested_operations;
    }
    CHECK(sum.failures > count);
    CHECK(sum.moves > count);
    CHECK(sum.migrations > count);
    CHECK(sum.growths > count);
    CHECK(sum.readbacks > count);
    CHECK(sum.aliases > count);
    CHECK(sum.bindings > count);
    CHECK(sum.nested_operations > count);
}

struct Peaks {
    std::uint64_t host_bytes = 0;
    std::uint64_t device_bytes = 0;
};

/// Four drivers share an allocator, and run on new threads in each round.
class FuzzThreadGroup {
public:
    static constexpr std::uint32_t size = 4;

    FuzzThreadGroup() : environment_(std::make_unique<tools::ZeroCostDevice>(), size) {
        for (std::uint32_t index = 0; index < size; ++index)
            drivers_.emplace_back(environment_, FuzzInput(index), index);
    }

    /// Returns the maximum host memory at the end of any round, and the exact peak of device memory so far.
    Peaks run_rounds(std::uint32_t rounds, std::uint32_t operations_per_thread) {
        Peaks peaks;
        for (; rounds != 0; --rounds) {
            run_on_threads(size, [&](unsigned index) {
                FuzzDriver& driver = drivers_[index];
                for (const std::uint64_t end = driver.counters.operations + operations_per_thread;
                     driver.counters.operations < end;)
                    driver.step();
            });
            environment_.check();
            peaks.host_bytes = std::max<std::uint64_t>(peaks.host_bytes, environment_.host.get_live_bytes());
        }
        peaks.device_bytes = environment_.allocator().history().peak_committed_bytes;
        return peaks;
    }

    void finish() {
        for (FuzzDriver& driver : drivers_) driver.stop_defragmentation();
        environment_.allocator().drain();
        for (FuzzDriver& driver : drivers_) {
            CHECK(driver.counters.moves > 0);
            driver.finish();
        }
        environment_.finish();
    }

private:
    FuzzEnvironment environment_;
    std::deque<FuzzDriver> drivers_;
};

}  // namespace

TEST_CASE("24 seeds of 250 random operations with fault injection agree with the model") { run_seeds(0, 24); }

TEST_CASE("1,000 further seeds of 250 random operations agree with the model", "[.long]") {
    run_seeds(24, 1000);
}

TEST_CASE("random operations on four threads preserve the allocator's invariants", "[threads]") {
    FuzzThreadGroup thread_group;
    thread_group.run_rounds(4, 5000);
    thread_group.finish();
}

TEST_CASE("peak memory grows by less than 50% over 100 million operations on four threads", "[.long][soak]") {
    constexpr std::uint32_t operations_per_thread = 25000;
    constexpr std::uint32_t rounds = 100'000'000 / FuzzThreadGroup::size / operations_per_thread;
    FuzzThreadGroup thread_group;
    const Peaks early = thread_group.run_rounds(rounds / 4, operations_per_thread);
    const Peaks late = thread_group.run_rounds(rounds - rounds / 4, operations_per_thread);
    thread_group.finish();
    // A constant leak rate would multiply these by 4.
    CHECK(late.host_bytes < early.host_bytes * 3 / 2);
    CHECK(late.device_bytes < early.device_bytes * 3 / 2);
}

}  // namespace ashlar::test
