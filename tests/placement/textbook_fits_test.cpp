#include "placement/placement_model_test.hpp"

namespace ashlar::test {
namespace {

/// Runs random calls, and passes `check` the holes that fit each request, by address, and the selected one.
void check_selected_holes(const char* name, void (*check)(const std::vector<Segment>&, const Segment&)) {
    const auto placement = tools::find_algorithm(name).create({});
    PlacementModelTest model_test(*placement, 6, GENERATE(10U, 24U));
    int choice_count = 0;
    model_test.on_allocate = [&](const Model& model, const Request& request, const Result<Range>& range) {
        if (request.search != Search::thorough) return;
        std::vector<Segment> holes;
        for (const auto& [id, span] : model) {
            for (const Segment& hole : span.list_segments(id)) {
                const std::uint64_t offset = align_up(hole.offset, request.alignment);
                const bool fits =
                    offset < span.open_below && offset + request.size <= hole.offset + hole.size;
                if (!span.ranges.empty() && hole.is_hole() && fits) holes.push_back(hole);
            }
        }
        if (holes.empty()) return;
        const auto selected = std::ranges::find_if(holes, [&](const Segment& hole) {
            return range && range->span == hole.span &&
                   range->offset == align_up(hole.offset, request.alignment);
        });
        ENSURE(selected != holes.end());
        check(holes, *selected);
        choice_count += holes.size() > 1;
    };
    model_test.run(4000);
    CHECK(choice_count > 100);
}

}  // namespace

TEST_CASE("first fit selects the fitting hole with the lowest span id and offset") {
    check_selected_holes("first-fit", [](const std::vector<Segment>& holes, const Segment& selected) {
        ENSURE(&selected == holes.data());
    });
}

TEST_CASE("segregated fit selects a hole of the lowest size class that has a fitting one") {
    check_selected_holes("segregated-fit", [](const std::vector<Segment>& holes, const Segment& selected) {
        ENSURE(highest_bit(selected.size) == highest_bit(std::ranges::min(holes, {}, &Segment::size).size));
    });
}

TEST_CASE("segregated fit reuses the most recently freed hole of a size class") {
    SingleSpanFixture fixture(tools::find_algorithm("segregated-fit"), 16);
    std::vector<Range> ranges;
    for (const std::uint64_t size : {4U, 1U, 6U, 5U}) ranges.push_back(fixture.allocate(size));
    fixture.free(ranges[0]);
    fixture.free(ranges[2]);
    fixture.allocate(4);
    CHECK(fixture.render() == "....[[===..[====");
}

}  // namespace ashlar::test
