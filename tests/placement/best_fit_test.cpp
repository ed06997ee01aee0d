#include "placement/placement_model_test.hpp"

namespace ashlar::test {

TEST_CASE("best fit selects the smallest fitting hole, and an empty span only if no hole fits") {
    const auto placement = tools::find_algorithm("best-fit").create({});
    PlacementModelTest model_test(*placement, 5, GENERATE(10U, 24U));
    int alternative_count = 0;
    model_test.on_allocate = [&](const Model& model, const Request& request, const Result<Range>& range) {
        if (request.search == Search::lowest) return;
        std::uint64_t smallest_size = UINT64_MAX;
        std::uint64_t selected_size = UINT64_MAX;
        for (const auto& [id, span] : model) {
            if (span.ranges.empty()) continue;
            for (const Segment& hole : span.list_segments(id)) {
                const std::uint64_t offset = align_up(hole.offset, request.alignment);
                const bool fits =
                    offset < span.open_below && offset + request.size <= hole.offset + hole.size;
                if (!hole.is_hole() || !fits) continue;
                alternative_count += smallest_size != UINT64_MAX;
                smallest_size = std::min(smallest_size, hole.size);
                if (range && range->span == id && range->offset == offset) selected_size = hole.size;
            }
        }
        ENSURE(selected_size == smallest_size);
    };
    model_test.run(1500);
    CHECK(alternative_count > 1000);
}

}  // namespace ashlar::test
