#pragma once

#include <cstdint>

namespace ashlar::tools {

/// Committed bytes and their uses. A source that cannot attribute waste sets only `committed` and `live`.
template <class Number>
struct MemoryBreakdown {
    Number committed = 0;
    Number live = 0;
    Number pending = 0;  ///< Freed or moved, and awaiting the GPU.
    Number rounding = 0;
    Number holes = 0;
    Number cached = 0;
    Number empty_blocks = 0;

    Number get_wasted_bytes() const { return rounding + holes + cached + empty_blocks; }
};

using MemorySample = MemoryBreakdown<std::uint64_t>;
using MeanBytes = MemoryBreakdown<double>;

/// The weighted mean of memory samples.
class WasteAccumulator {
public:
    /// Samples with an `event_index` below `warm_up_end` are ignored.
    explicit WasteAccumulator(std::uint64_t warm_up_end = 0) : warm_up_end_(warm_up_end) {}

    void add_sample(std::uint64_t event_index, const MemorySample& sample, double weight = 1) {
        if (event_index < warm_up_end_) return;
        total_weight_ += weight;
        for_each_field(sums_, sample,
                       [&](double& sum, std::uint64_t bytes) { sum += weight * static_cast<double>(bytes); });
    }

    bool has_live_bytes() const { return sums_.live != 0; }

    /// All zero if there is no sample.
    MeanBytes compute_mean() const {
        MeanBytes mean;
        if (total_weight_ != 0)
            for_each_field(mean, sums_, [&](double& field, double sum) { field = sum / total_weight_; });
        return mean;
    }

private:
    static void for_each_field(MeanBytes& target, const auto& source, const auto& visit) {
        visit(target.committed, source.committed);
        visit(target.live, source.live);
        visit(target.pending, source.pending);
        visit(target.rounding, source.rounding);
        visit(target.holes, source.holes);
        visit(target.cached, source.cached);
        visit(target.empty_blocks, source.empty_blocks);
    }

    std::uint64_t warm_up_end_;
    double total_weight_ = 0;
    MeanBytes sums_;
};

}  // namespace ashlar::tools
