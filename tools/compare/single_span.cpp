#include "compare/runs.hpp"

#include <ashlar/placement.hpp>

namespace ashlar::tools::compare {
namespace {

class PlacementBlock final : public plugin::VirtualBlock {
public:
    PlacementBlock(const Algorithm& algorithm, std::uint64_t size, std::uint32_t slot_count)
        : name_(algorithm.name), placement_(algorithm.create({})), ranges_(slot_count) {
        if (!placement_) throw std::bad_alloc();
        unwrap_result(placement_->add_span(size), name_);
    }

    bool allocate(std::uint32_t slot, std::uint64_t size, std::uint64_t alignment) override {
        Result<Range> range = placement_->allocate({size, alignment});
        if (!range) range = placement_->allocate({size, alignment, nullptr, Search::thorough});
        if (range.error() == Error::no_space) return false;
        ranges_[slot] = unwrap_result(range, name_).id;
        return true;
    }
    void free(std::uint32_t slot) override { unwrap_result(placement_->free(ranges_[slot]), name_); }

private:
    const char* name_;
    Owned<Placement> placement_;
    std::vector<RangeId> ranges_;
};

bool fits_in_span(const trace::Trace& trace, const AdapterOptions& options, std::uint64_t span_size) {
    const std::unique_ptr<plugin::VirtualBlock> block =
        options.peer ? options.peer->create_virtual_block(span_size, trace.slot_count)
                     : std::make_unique<PlacementBlock>(options.algorithm, span_size, trace.slot_count);
    return block && std::ranges::all_of(trace.events, [&](const trace::Event& event) {
               if (event.op == trace::Op::free) block->free(event.slot);
               return event.op != trace::Op::allocate ||
                      block->allocate(event.slot, event.size, event.alignment);
           });
}

}  // namespace

std::optional<std::uint64_t> find_smallest_span(const trace::Trace& trace,
                                                const AllocatorConfiguration& configuration) {
    const std::uint64_t peak = summarize_trace(trace).peak_live_bytes;
    const AdapterOptions options = configuration.get_checked_options();
    const bool has_placement =
        options.peer ? options.peer->create_virtual_block != nullptr : !configuration.is_baseline();
    if (!has_placement || peak > max_span_size) return std::nullopt;

    // Most algorithms need little more than the peak, so the steps start small.
    std::uint64_t lower_bound = peak - 1;
    std::uint64_t upper_bound = peak;
    for (std::uint64_t step = peak / 32 + 1; !fits_in_span(trace, options, upper_bound); step *= 2) {
        if (upper_bound == max_span_size) return std::nullopt;
        lower_bound = upper_bound;
        upper_bound = std::min(upper_bound + step, max_span_size);
    }
    while (upper_bound - lower_bound > std::max<std::uint64_t>(upper_bound / 512, 1)) {
        const std::uint64_t middle = lower_bound + (upper_bound - lower_bound) / 2;
        (fits_in_span(trace, options, middle) ? upper_bound : lower_bound) = middle;
    }
    return upper_bound;
}

}  // namespace ashlar::tools::compare
