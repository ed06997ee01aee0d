#include "plugin/contract_check.hpp"

#include "support/child_function.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <bit>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace ashlar::tools::contract {
namespace {

constexpr unsigned steps_per_sequence = 2500;
constexpr unsigned max_shrunk_sequence_count = 3;
constexpr int call_timeout_ms = 200;
/// In wall time, because a blocked call takes no CPU time.
constexpr unsigned blocked_call_timeout_seconds = 2;
constexpr int violation_exit_code = 113;
/// Not 0, so that an algorithm that calls `exit(0)` does not pass.
constexpr int completion_exit_code = 112;

/// Counts live allocations, and fails one on request.
struct FaultyHost {
    HostMemory get_host_memory() {
        return {this,
                [](void* context, std::size_t size) -> void* {
                    FaultyHost& host = *static_cast<FaultyHost*>(context);
                    const bool fails = std::exchange(host.fails_next, false);
                    ++host.call_count;
                    ++(fails ? host.failure_count : host.live_count);
                    return fails ? nullptr : std::malloc(size);
                },
                [](void* context, void* memory) {
                    --static_cast<FaultyHost*>(context)->live_count;
                    std::free(memory);
                }};
    }

    bool fails_next = false;
    std::size_t failure_count = 0;
    std::size_t call_count = 0;
    std::size_t live_count = 0;
};

/// The child's last line of standard output is the violation.
[[noreturn]] void exit_with_violation(const std::string& violation) {
    std::printf("\n%s", violation.c_str());
    std::fflush(stdout);
    _exit(violation_exit_code);
}

void restart_call_timer() {
    const itimerval timeout{.it_value = {.tv_usec = call_timeout_ms * 1000}};
    setitimer(ITIMER_PROF, &timeout, nullptr);
    alarm(blocked_call_timeout_seconds);
}

[[noreturn]] void play_calls(const Algorithm& algorithm, const Reporter& reporter,
                             std::span<const Call> calls) {
    FaultyHost host;
    restart_call_timer();
    Owned<Placement> placement = algorithm.create(host.get_host_memory());
    if (!placement) exit_with_violation("Algorithm::create returned null");
    CallPlayer player(*placement, reporter);
    for (const Call& call : calls) {
        restart_call_timer();
        host.fails_next |= call.operation == Operation::fail_next_host_allocation;
        const std::size_t previous_call_count = host.call_count;
        player.play(call);
        if (call.operation == Operation::free && host.call_count != previous_call_count)
            exit_with_violation("free called HostMemory::allocate");
        if (player.checked.get_host_failure_count() > host.failure_count)
            exit_with_violation("a call returned out_of_host_memory, but no host allocation failed");
    }
    placement.reset();
    if (host.live_count != 0)
        exit_with_violation(std::format("the destructor leaked {} host allocations", host.live_count));
    _exit(completion_exit_code);
}

class SequenceShrinker {
public:
    SequenceShrinker(const Algorithm& algorithm, const Reporter& reporter)
        : algorithm_(algorithm), reporter_(reporter) {}

    /// If `calls` fail, they become the counterexample.
    bool try_calls(std::vector<Call> calls) {
        const ChildResult child = run_in_child([&] { play_calls(algorithm_, reporter_, calls); });
        if (child.exit_code == completion_exit_code) return false;
        std::string violation = "the algorithm " + child.describe_exit();
        if (child.signal == SIGPROF)
            violation = std::format("a call did not return in {} ms of CPU time", call_timeout_ms);
        if (child.signal == SIGALRM)
            violation = std::format("a call was blocked for {} s", blocked_call_timeout_seconds);
        if (child.exit_code == violation_exit_code)
            violation = child.output.substr(child.output.rfind('\n') + 1);
        counterexample_ = {std::move(calls), std::move(violation), child.error_output};
        return true;
    }

    Counterexample shrink() {
        while (remove_calls() || simplify_arguments()) {
        }
        return counterexample_;
    }

private:
    /// Delta debugging: removes runs of calls, from the end, with the run length halved in each round.
    bool remove_calls() {
        const std::vector<Call>& calls = counterexample_.calls;
        const std::size_t initial_count = calls.size();
        for (std::size_t length = std::bit_floor(initial_count); length > 0; length /= 2) {
            for (std::size_t end = calls.size(); end >= length; end -= length) {
                std::vector<Call> candidate = calls;
                const auto last = candidate.begin() + static_cast<std::ptrdiff_t>(end);
                candidate.erase(last - static_cast<std::ptrdiff_t>(length), last);
                try_calls(std::move(candidate));
            }
        }
        return calls.size() < initial_count;
    }

    bool simplify_arguments() {
        constexpr void (*simplifications[])(Call&) = {
            [](Call& call) { call.search = Search::quick; },
            [](Call& call) { call.alignment = 1; },
            [](Call& call) { call.size = std::min<std::uint64_t>(call.size, 1); },
            [](Call& call) { call.alignment = std::max<std::uint64_t>(call.alignment / 2, 1); },
            [](Call& call) { call.size -= call.size / 2; },
        };
        bool has_changed = false;
        for (std::size_t index = 0; index < counterexample_.calls.size(); ++index) {
            for (const auto simplify : simplifications) {
                std::vector<Call> candidate = counterexample_.calls;
                simplify(candidate[index]);
                if (candidate != counterexample_.calls && try_calls(std::move(candidate))) has_changed = true;
            }
        }
        return has_changed;
    }

    const Algorithm& algorithm_;
    const Reporter& reporter_;
    Counterexample counterexample_;
};

}  // namespace

CheckResult check_contract(const Algorithm& algorithm, Reporter reporter, std::uint64_t seed_count) {
    reporter.report_violation = exit_with_violation;
    SequenceShrinker shrinker(algorithm, reporter);
    CheckResult result;
    unsigned failure_count = 0;
    // Small sizes come first, since their failures are the easiest to read.
    for (const unsigned size_bits : {6U, 12U, 24U, 62U}) {
        for (std::uint64_t seed = 1; seed <= seed_count && failure_count < max_shrunk_sequence_count;
             ++seed) {
            std::vector<Call> calls = generate_calls(seed, size_bits, steps_per_sequence);
            ++result.sequence_count;
            result.call_count += calls.size();
            if (!shrinker.try_calls(std::move(calls))) continue;
            ++failure_count;
            Counterexample found = shrinker.shrink();
            if (!result.counterexample || found.calls.size() < result.counterexample->calls.size())
                result.counterexample = std::move(found);
        }
    }
    return result;
}

}  // namespace ashlar::tools::contract
