#include "contract/call_sequence.hpp"

#include "trace/random.hpp"

#include <array>
#include <utility>

namespace ashlar::tools::contract {
namespace {

/// It sees no results, so its lists also have the labels of calls that will fail.
class CallGenerator {
public:
    CallGenerator(std::uint64_t seed, unsigned size_bits) : random_(seed), size_bits_(size_bits) {}

    std::vector<Call> generate(unsigned step_count) {
        for (unsigned step = 0; step < step_count; ++step) {
            const bool is_filling = step / 250 % 2 == 0;
            const std::uint64_t choice = random_.below(100);
            if (spans_.empty() || choice < 2) {
                add_span();
            } else if (choice < 8) {
                change_span();
            } else if (choice < 10) {
                add_failing_call();
            } else if (live_.empty() || choice < (is_filling ? 72U : 32U)) {
                add_allocation();
            } else if (choice < 92) {
                add_free();
            } else {
                change_range();
            }
            if (step % 50 == 0) add_call({Operation::validate});
        }
        while (!live_.empty()) add_free();
        add_call({Operation::validate});
        return std::move(calls_);
    }

private:
    Call add_call(Call call) {
        call.label = static_cast<std::uint32_t>(calls_.size() + 1);
        return calls_.emplace_back(call);
    }
    std::uint64_t sample_power_of_two(unsigned max_bits) {
        return bit(static_cast<unsigned>(random_.below(max_bits + 1)));
    }
    std::uint64_t sample_size(unsigned max_bits) { return 1 + random_.below(sample_power_of_two(max_bits)); }
    std::vector<Call>::iterator choose_call(std::vector<Call>& calls) {
        return calls.begin() + static_cast<std::ptrdiff_t>(random_.below(calls.size()));
    }

    void add_span() {
        if (spans_.size() == 6) return;
        const std::uint64_t size =
            random_.below(3) == 0 ? bit(size_bits_) : 1 + random_.below(bit(size_bits_));
        spans_.push_back(add_call({.operation = Operation::add_span, .size = size}));
    }

    void change_span() {
        const auto span = choose_call(spans_);
        const std::uint64_t choice = random_.below(6);
        const Operation operation = choice < 2   ? Operation::close_span
                                    : choice < 5 ? Operation::reopen_span
                                                 : Operation::remove_span;
        add_call({.operation = operation,
                  .target = span->label,
                  .size = choice == 1 ? random_.below(span->size) : 0});
        // The others stay in the list, so that later calls name a removed span.
        if (operation == Operation::remove_span && random_.below(2) == 0) spans_.erase(span);
    }

    void add_failing_call() {
        constexpr Call failing_calls[] = {
            {.operation = Operation::fail_next_host_allocation},
            {.operation = Operation::fail_next_host_allocation},
            {.operation = Operation::add_span, .size = 0},
            {.operation = Operation::add_span, .size = max_span_size + 1},
            {.operation = Operation::allocate, .size = 0},
            {.operation = Operation::allocate, .size = UINT64_MAX},
            {.operation = Operation::allocate, .size = 1, .alignment = 0},
            {.operation = Operation::allocate, .size = 1, .alignment = 3},
            {.operation = Operation::allocate, .size = 1, .alignment = bit(63)},
        };
        add_call(failing_calls[random_.below(std::size(failing_calls))]);
    }

    void add_allocation() {
        live_.push_back(
            add_call({.operation = Operation::allocate,
                      .size = sample_size(random_.below(20) == 0 ? size_bits_ : size_bits_ - 4),
                      .alignment = random_.below(2) == 0 ? 1 : sample_power_of_two(size_bits_),
                      .search = static_cast<Search>(random_.below(2) == 0 ? 0 : random_.below(4))}));
    }

    /// Frees the oldest, the newest or a random range, to cover ring and stack order. Then uses a stale id.
    void add_free() {
        const std::uint64_t choice = random_.below(3);
        const auto range = choice == 0 ? live_.begin() : choice == 1 ? live_.end() - 1 : choose_call(live_);
        add_call({.operation = Operation::free, .target = range->label});
        freed_.push_back(*range);
        live_.erase(range);
        constexpr std::array operations{Operation::free, Operation::find, Operation::set_owner,
                                        Operation::split};
        add_call(
            {.operation = operations[random_.below(4)], .target = choose_call(freed_)->label, .size = 1});
    }

    void change_range() {
        const Call range = *choose_call(live_);
        add_call({.operation = Operation::set_owner, .target = range.label});
        add_call({.operation = Operation::find, .target = range.label});
        live_.push_back(add_call(
            {.operation = Operation::split, .target = range.label, .size = random_.below(range.size + 1)}));
    }

    trace::Random random_;
    unsigned size_bits_;
    std::vector<Call> calls_;
    std::vector<Call> spans_;
    std::vector<Call> live_;  // oldest first
    std::vector<Call> freed_;
};

void* make_owner(const Call& call) { return reinterpret_cast<void*>(std::uintptr_t{call.label} * 8); }

}  // namespace

std::vector<Call> generate_calls(std::uint64_t seed, unsigned size_bits, unsigned step_count) {
    return CallGenerator(seed, size_bits).generate(step_count);
}

std::vector<std::string> format_calls(std::span<const Call> calls) {
    constexpr std::array search_arguments{"", ", Search::thorough", ", Search::lowest", ", Search::upper"};
    std::unordered_map<std::uint32_t, std::string> names;
    unsigned span_count = 0, range_count = 0;
    const auto format_call = [&](const Call& call) -> std::string {
        const std::string& target = names[call.target];
        std::string& name = names[call.label];
        // clang-format off
        switch (call.operation) {
            case Operation::add_span:
                return std::format("{} = add_span(size {})", name = std::format("s{}", span_count++), call.size);
            case Operation::allocate:
                return std::format("{} = allocate(size {}, alignment {}{})", name = std::format("r{}", range_count++),
                                   call.size, call.alignment, search_arguments[std::to_underlying(call.search)]);
            case Operation::split:
                return std::format("{} = split({}, size {})", name = std::format("r{}", range_count++), target, call.size);
            case Operation::remove_span: return std::format("remove_span({})", target);
            case Operation::close_span: return std::format("close_span({}, from {})", target, call.size);
            case Operation::reopen_span: return std::format("reopen_span({})", target);
            case Operation::free: return std::format("free({})", target);
            case Operation::find: return std::format("find({})", target);
            case Operation::set_owner: return std::format("set_owner({})", target);
            case Operation::validate: return "validate(), for_each() and for_each_after()";
            case Operation::fail_next_host_allocation: break;
        }
        // clang-format on
        return "(the next HostMemory::allocate returns null)";
    };
    std::vector<std::string> lines;
    for (const Call& call : calls) lines.push_back(format_call(call));
    return lines;
}

void CallPlayer::play(const Call& call) {
    if (call.operation == Operation::add_span) {
        if (const Result<SpanId> span = checked.add_span(call.size)) spans_[call.label] = *span;
    } else if (call.operation == Operation::allocate) {
        record_range(call, checked.allocate({call.size, call.alignment, make_owner(call), call.search}));
    } else if (call.operation == Operation::validate) {
        static_cast<void>(checked.validate());
    } else if (spans_.contains(call.target)) {
        play_on_span(call, spans_.at(call.target));
    } else if (ranges_.contains(call.target)) {
        play_on_range(call, ranges_.at(call.target));
    }
}

// `checked` has checked the results that these two discard.

void CallPlayer::play_on_span(const Call& call, SpanId span) {
    if (call.operation == Operation::remove_span) static_cast<void>(checked.remove_span(span));
    if (call.operation == Operation::close_span) static_cast<void>(checked.close_span(span, call.size));
    if (call.operation == Operation::reopen_span) static_cast<void>(checked.reopen_span(span));
}

void CallPlayer::play_on_range(const Call& call, RangeId range) {
    if (call.operation == Operation::free) static_cast<void>(checked.free(range));
    if (call.operation == Operation::find) static_cast<void>(checked.find(range));
    if (call.operation == Operation::set_owner) static_cast<void>(checked.set_owner(range, make_owner(call)));
    if (call.operation == Operation::split) record_range(call, checked.split(range, call.size));
}

void CallPlayer::record_range(const Call& call, const Result<Range>& range) {
    if (!range) return;
    ranges_[call.label] = range->id;
    if (!used_ids_.insert(range->id).second) {
        reporter_.report_violation(
            std::format("the id {} of a freed range was returned again, so a stale id would be accepted",
                        std::to_underlying(range->id)));
    }
}

}  // namespace ashlar::tools::contract
