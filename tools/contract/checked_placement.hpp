#pragma once

#include "contract/model.hpp"

#include <format>
#include <functional>
#include <stdexcept>
#include <string>
#include <unordered_map>

namespace ashlar::tools::contract {

[[noreturn]] inline void throw_violation(const std::string& violation) { throw std::logic_error(violation); }
inline const char* get_status_message(const Status& status) { return status.message(); }

struct Reporter {
    /// Must not return.
    void (*report_violation)(const std::string& violation) = throw_violation;
    /// Formats a failure of the checked placement.
    const char* (*get_message)(const Status& status) = get_status_message;
};

/// Forwards each call to another placement, and checks its result against the contract in placement.hpp.
class CheckedPlacement final : public Placement {
public:
    CheckedPlacement(Placement& inner, const Reporter& reporter) : inner_(inner), reporter_(reporter) {}
    CheckedPlacement(Owned<Placement> inner, const Reporter& reporter)
        : inner_(*inner), owned_inner_(std::move(inner)), reporter_(reporter) {}

    Result<SpanId> add_span(std::uint64_t size) override;
    Status remove_span(SpanId span) override;
    Status close_span(SpanId span, std::uint64_t from) override;
    Status reopen_span(SpanId span) override;

    Result<Range> allocate(const Request& request) override;
    Result<std::uint64_t> free(RangeId id) override;
    Result<Segment> find(RangeId id) const override;
    Status set_owner(RangeId id, void* owner) override;
    Result<Range> split(RangeId id, std::uint64_t size) override;

    Status for_each(SpanId span, FunctionRef<void(const Segment&)> visit) const override;
    Status for_each_after(SpanId span, RangeId previous,
                          FunctionRef<bool(const Segment&)> visit) const override;
    std::uint64_t get_skipped_hole_count() const override { return inner_.get_skipped_hole_count(); }
    /// Also compares every span's segments with the model.
    Status validate() const override;

    /// Of the calls that returned `out_of_host_memory`.
    unsigned get_host_failure_count() const { return host_failure_count_; }

    /// Further checks of `allocate`. Receives the model from before the call.
    std::function<void(const Model&, const Request&, const Result<Range>&)> on_allocate;

private:
    template <class... Values>
    void require(bool condition, std::format_string<Values...> format, Values&&... values) const {
        if (!condition) reporter_.report_violation(std::format(format, std::forward<Values>(values)...));
    }
    template <class Call>
    auto call_inner(const char* function, Call call) const;
    template <class Outcome>
    bool require_error(const char* function, const Outcome& outcome, Error expected) const;
    bool handle_host_failure(Error error);

    Error get_span_error(SpanId span) const {
        return model_.contains(span) ? Error::none : Error::unknown_span;
    }
    Error get_range_error(RangeId id) const {
        return ranges_.contains(id) ? Error::none : Error::not_allocated;
    }
    void check_no_space(const Request& request) const;
    void add_range(const char* function, const Range& range, void* owner);
    void check_segments(SpanId id, const ModelSpan& span) const;

    Placement& inner_;
    Owned<Placement> owned_inner_;
    Reporter reporter_;
    Model model_;
    std::unordered_map<RangeId, Segment*> ranges_;  ///< Points into `model_`.
    std::size_t peak_span_count_ = 0;
    unsigned host_failure_count_ = 0;
};

}  // namespace ashlar::tools::contract
