// Sequences of calls on a placement. Any subsequence is valid too, so a failing one can be shortened.
#pragma once

#include "contract/checked_placement.hpp"

#include <span>
#include <unordered_set>

namespace ashlar::tools::contract {

enum class Operation : std::uint8_t {
    add_span,
    remove_span,
    close_span,
    reopen_span,
    allocate,
    free,
    find,
    set_owner,
    split,
    validate,
    fail_next_host_allocation,
};

struct Call {
    Operation operation = Operation::validate;
    std::uint32_t label = 0;  ///< Names the span or range that this call returns.
    std::uint32_t target =
        0;                   ///< The label of its span or range. The call is skipped if that was not created.
    std::uint64_t size = 0;  ///< For `close_span`, the offset.
    std::uint64_t alignment = 1;
    Search search = Search::quick;

    bool operator==(const Call&) const = default;
};

/// `step_count` random steps with sizes up to 2^`size_bits`, some with invalid arguments or stale ids, and
/// then a free of each remaining range.
std::vector<Call> generate_calls(std::uint64_t seed, unsigned size_bits, unsigned step_count);

/// One line for each call, such as "r0 = allocate(size 8, alignment 4)".
std::vector<std::string> format_calls(std::span<const Call> calls);

/// Plays calls on a placement. `Operation::fail_next_host_allocation` is left to the owner of the host
/// memory.
class CallPlayer {
public:
    explicit CallPlayer(Placement& placement, const Reporter& reporter = {})
        : checked(placement, reporter), reporter_(reporter) {}

    void play(const Call& call);
    /// Of the ranges that were created so far.
    std::size_t get_range_count() const { return ranges_.size(); }

    CheckedPlacement checked;

private:
    void play_on_span(const Call& call, SpanId span);
    void play_on_range(const Call& call, RangeId range);
    void record_range(const Call& call, const Result<Range>& range);

    Reporter reporter_;
    std::unordered_map<std::uint32_t, SpanId> spans_;    ///< By label, including the removed ones.
    std::unordered_map<std::uint32_t, RangeId> ranges_;  ///< By label, including the freed ones.
    std::unordered_set<RangeId> used_ids_;
};

}  // namespace ashlar::tools::contract
