#include <ashlar/aliasing_planner.hpp>
#include <ashlar/bits.hpp>

#include "aliasing/generators.hpp"
#include "aliasing/overlap_count.hpp"
#include "aliasing/trace_lifetimes.hpp"
#include "support/catch.hpp"
#include "support/counting_host.hpp"
#include "support/unwrap_result.hpp"
#include "trace/random.hpp"
#include "trace/reader.hpp"

#include <map>
#include <numeric>

namespace ashlar::test {
namespace {

using tools::aliasing::generate_planted_problem;
using tools::aliasing::generate_render_graph;
using Offsets = std::vector<std::uint64_t>;

constexpr std::uint64_t ample_work = 1'000'000'000;

/// A problem, with quadratic and exponential reference algorithms.
struct ProblemModel {
    AliasingProblem get_problem(std::optional<std::uint64_t> capacity = {}) const {
        return {items.data(), items.size(), conflicts.data(), conflicts.size(), capacity};
    }

    bool has_conflict(std::size_t lhs, std::size_t rhs) const {
        if (std::max(items[lhs].begin, items[rhs].begin) < std::min(items[lhs].end, items[rhs].end))
            return true;
        return std::ranges::any_of(conflicts, [&](const AliasingConflict& pair) {
            return (pair.first == lhs && pair.second == rhs) || (pair.first == rhs && pair.second == lhs);
        });
    }

    bool is_valid_layout(const AliasingPlan& plan) const {
        std::uint64_t height = 0;
        for (std::size_t index = 0; index < items.size(); ++index) {
            const std::uint64_t begin = plan.offsets[index];
            const std::uint64_t end = begin + items[index].size;
            if (begin % items[index].alignment != 0) return false;
            for (std::size_t other = 0; other < index; ++other) {
                if (plan.offsets[other] < end && begin < plan.offsets[other] + items[other].size &&
                    has_conflict(index, other))
                    return false;
            }
            height = std::max(height, end);
        }
        return plan.height == height && plan.lower_bound <= height;
    }

    /// Checks the layout before and after the search.
    AliasingPlanner run_planner(std::uint64_t work, std::optional<std::uint64_t> capacity = {}) const {
        AliasingPlanner planner = unwrap_result(AliasingPlanner::create(get_problem(capacity)));
        const std::uint64_t greedy_height = planner.get_plan().height;
        REQUIRE(is_valid_layout(planner.get_plan()));
        unwrap_result(planner.improve_plan(work));
        REQUIRE(is_valid_layout(planner.get_plan()));
        REQUIRE(planner.get_plan().height <= greedy_height);
        return planner;
    }

    /// Tries each order of the items in `unplaced_mask`. `floors` has each one's lowest free offset.
    void search_all_orders(std::uint32_t unplaced_mask, const Offsets& floors, std::uint64_t min_offset,
                           std::uint64_t height, std::uint64_t& best_height) const {
        if (unplaced_mask == 0) best_height = height;
        for (std::size_t index = 0; index < items.size(); ++index) {
            const std::uint64_t offset = align_up(floors[index], items[index].alignment);
            const std::uint64_t end = offset + items[index].size;
            if ((unplaced_mask >> index & 1) == 0) continue;
            if (std::max(height, end) >= best_height) return;
            if (offset < min_offset) continue;  // Sorting a layout by offset gives one of the orders.
            Offsets next_floors = floors;
            for (std::size_t other = 0; other < items.size(); ++other) {
                if (has_conflict(index, other)) next_floors[other] = std::max(floors[other], end);
            }
            search_all_orders(unplaced_mask & ~(1U << index), next_floors, offset, std::max(height, end),
                              best_height);
        }
    }

    std::uint64_t compute_optimal_height() const {
        std::uint64_t best_height = UINT64_MAX;
        search_all_orders((1U << items.size()) - 1, Offsets(items.size()), 0, 0, best_height);
        return best_height;
    }

    Offsets compute_greedy_offsets() const {
        std::vector<std::size_t> order(items.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, std::greater{}, [&](std::size_t index) { return items[index].size; });
        Offsets offsets(items.size());
        std::multimap<std::uint64_t, std::size_t> placed;
        for (const std::size_t index : order) {
            const AliasingItem& item = items[index];
            std::uint64_t gap_begin = 0;
            std::pair<std::uint64_t, std::uint64_t> best_gap{UINT64_MAX, UINT64_MAX};  // size, begin
            for (const auto& [offset, other] : placed) {
                if (!has_conflict(index, other)) continue;
                if (gap_begin + item.size <= offset)
                    best_gap = std::min(best_gap, {offset - gap_begin, gap_begin});
                gap_begin = std::max(gap_begin, offset + items[other].size);
            }
            offsets[index] = std::min(best_gap.second, gap_begin);
            placed.emplace(offsets[index], index);
        }
        return offsets;
    }

    std::vector<AliasingItem> items;
    std::vector<AliasingConflict> conflicts;
};

struct RandomProblemOptions {
    std::uint64_t item_count;
    std::uint64_t time_range;
    std::uint64_t max_duration;
    std::uint64_t max_size;
    std::uint64_t max_alignment_log2;
    std::uint64_t conflict_count;
};

ProblemModel make_random_problem(tools::trace::Random& random, const RandomProblemOptions& options) {
    ProblemModel model;
    while (model.items.size() < options.item_count) {
        const auto begin = static_cast<std::int64_t>(random.below(options.time_range));
        const auto duration = static_cast<std::int64_t>(
            random.between(options.conflict_count == 0 ? 1 : 0, options.max_duration));
        model.items.push_back({random.between(1, options.max_size),
                               std::uint64_t{1} << random.below(options.max_alignment_log2 + 1), begin,
                               begin + duration});
    }
    while (model.conflicts.size() < options.conflict_count) {
        const auto first = static_cast<std::uint32_t>(random.below(options.item_count));
        const auto second = static_cast<std::uint32_t>(random.below(options.item_count));
        if (first != second) model.conflicts.push_back({first, second});
    }
    return model;
}

Offsets copy_offsets(const AliasingPlanner& planner) {
    return {planner.get_plan().offsets.begin(), planner.get_plan().offsets.end()};
}

void check_against_brute_force(std::uint64_t problem_count, std::uint64_t max_item_count) {
    std::uint64_t count_above_bound = 0;
    for (std::uint64_t seed = 0; seed < problem_count; ++seed) {
        CAPTURE(seed);
        tools::trace::Random random(seed);
        ProblemModel model = make_random_problem(
            random, {random.between(4, max_item_count), random.between(2, 7), random.between(1, 4),
                     random.between(2, 12), random.below(4), random.below(2) * random.below(9)});
        const std::uint64_t size_factor = random.between(1, 4);
        const std::uint64_t alignment_factor = random.between(1, 2);
        for (AliasingItem& item : model.items)
            item = {item.size * size_factor, item.alignment * alignment_factor, item.begin, item.end};
        const std::uint64_t expected = model.compute_optimal_height();

        const AliasingPlanner planner = model.run_planner(ample_work);
        REQUIRE(planner.get_plan().height == expected);
        REQUIRE(planner.get_plan().is_optimal);
        REQUIRE(model.run_planner(ample_work, expected).get_plan().height == expected);
        REQUIRE(model.run_planner(ample_work, expected - 1).get_plan().is_infeasible);
        count_above_bound += expected > planner.get_plan().lower_bound ? 1U : 0U;
    }
    CHECK(count_above_bound > problem_count / 4);  // Those proofs need the search.
}

TEST_CASE("the planner's heights and proofs agree with brute force") { check_against_brute_force(1500, 7); }

TEST_CASE("the planner agrees with brute force on many larger problems", "[.long]") {
    check_against_brute_force(4000, 9);
}

TEST_CASE("the initial layout is largest first into the tightest gap") {
    // Short lifetimes use the occupancy tree, and long ones the list.
    const std::uint64_t max_duration = GENERATE(8U, 150U);
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        tools::trace::Random random(seed);
        const ProblemModel model =
            make_random_problem(random, {200, 200, max_duration, 100, 0, seed % 2 * 10});
        REQUIRE(copy_offsets(model.run_planner(0)) == model.compute_greedy_offsets());
    }
}

TEST_CASE("layouts of large problems with alignments and conflicts have no overlap") {
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        tools::trace::Random random(seed);
        const std::uint64_t item_count = seed == 0 ? 2001 : 150;
        make_random_problem(random, {item_count, item_count, 5 + 5 * seed, 5000, seed % 3 * 4, seed % 2 * 60})
            .run_planner(seed == 0 ? 10'000'000 : 500'000);
    }
}

TEST_CASE("the planner finds a planted optimum, also with time reversed") {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        CAPTURE(seed);
        ProblemModel model{generate_planted_problem(120, 10, mib, seed)};
        CHECK(model.run_planner(0).get_plan().height > mib);
        CHECK(model.run_planner(0).get_plan().lower_bound == mib);
        CHECK(model.run_planner(ample_work, mib).get_plan().height == mib);
        for (AliasingItem& item : model.items) item = {item.size, 1, -item.end, -item.begin};
        CHECK(model.run_planner(ample_work).get_plan().height == mib);
    }
}

TEST_CASE("render graphs are within 2% of the lower bound in the mean with the default work") {
    double ratio_sum = 0;
    for (std::uint64_t seed = 0; seed < 26; ++seed) {
        const AliasingPlanner planner =
            ProblemModel{generate_render_graph(50 + 10 * seed, seed)}.run_planner(default_aliasing_work);
        ratio_sum += static_cast<double>(planner.get_plan().height) /
                     static_cast<double>(planner.get_plan().lower_bound);
    }
    CHECK(ratio_sum / 26 < 1.02);
}

TEST_CASE("the plan depends on the total work, not on its division into calls") {
    const ProblemModel model{generate_planted_problem(300, 25, mib, 1)};
    AliasingPlanner planner = model.run_planner(0);
    const Offsets greedy_offsets = copy_offsets(planner);
    for (int call = 0; call < 5000; ++call) unwrap_result(planner.improve_plan(1000));
    CHECK(copy_offsets(planner) != greedy_offsets);
    CHECK(copy_offsets(planner) == copy_offsets(model.run_planner(5'000'000)));
}

TEST_CASE("the search's memory does not grow with the number of conflicting pairs") {
    // The lower bound is attained with the aligned items at the bottom. Greedy interleaves them.
    std::vector<AliasingItem> items;
    for (std::uint64_t index = 0; index < 3000; ++index) {
        items.push_back({4 * index + 1, 1, 0, 1});
        items.push_back({4 * index + 4, 4, 0, 1});
    }
    CountingHost host;
    AliasingPlanner planner =
        unwrap_result(AliasingPlanner::create({items.data(), items.size()}, host.get_host_memory()));
    REQUIRE_FALSE(planner.is_finished());
    unwrap_result(planner.improve_plan(250'000'000));
    CHECK(host.get_live_bytes() < 200 * mib);  // A change for each pair would take 412 MiB.
    CHECK(planner.get_plan().is_optimal == (planner.get_plan().height == planner.get_plan().lower_bound));
    CHECK(ProblemModel{items}.is_valid_layout(planner.get_plan()));
}

TEST_CASE("a height above the lower bound by only the padding is proven optimal with the default work") {
    ProblemModel model;
    for (std::uint64_t index = 0; index < 20; ++index) model.items.push_back({1000 + index, 256, 0, 1});
    const AliasingPlanner planner = model.run_planner(default_aliasing_work);
    CHECK(planner.get_plan().height == 19 * kib + 1000);
    CHECK(planner.get_plan().is_optimal);
}

TEST_CASE("the plan of a long trace is lower than an online allocator's span") {
    // TLSF needs 1.027 and 1.018 times the lower bound, and largest first 1.115 and 1.023.
    const std::string name = GENERATE(as<std::string>{}, "ml/pytorch-llama-generate", "openarena-zink");
    const ProblemModel model{tools::aliasing::list_trace_lifetimes(
        tools::trace::load(ASHLAR_SOURCE_DIR "/data/traces/" + name + ".trace"))};
    AliasingPlanner planner = unwrap_result(AliasingPlanner::create(model.get_problem()));
    unwrap_result(planner.improve_plan(5000 * model.items.size()));
    const AliasingPlan& plan = planner.get_plan();
    CHECK(static_cast<double>(plan.height) < 1.017 * static_cast<double>(plan.lower_bound));
}

TEST_CASE("lifetimes that only touch are not an overlapping pair") {
    const std::vector<AliasingItem> items{{1, 1, 2, 4}, {1, 1, 0, 2}, {1, 1, 0, 3}, {1, 1, 3, 9}};
    CHECK(tools::aliasing::count_overlapping_pairs(items) == 3);
}

TEST_CASE("the planner rejects an invalid problem, and accepts an empty one") {
    const auto get_error = [](const ProblemModel& model) {
        return AliasingPlanner::create(model.get_problem()).error();
    };
    CHECK(get_error({{{0, 1, 0, 1}}}) == Error::zero_size);
    CHECK(get_error({{{1, 3, 0, 1}}}) == Error::bad_alignment);
    CHECK(get_error({{{1, 1, 1, 0}}}) == Error::bad_lifetime);
    CHECK(get_error({{{bit(61), 1, 0, 1}, {bit(61), 1, 0, 1}}}) == Error::size_overflow);
    CHECK(get_error({{{1, 1, 0, 1}}, {{0, 0}}}) == Error::bad_lifetime);
    CHECK(get_error({{{1, 1, 0, 1}}, {{0, 1}}}) == Error::bad_lifetime);
    CHECK(AliasingPlanner::create({.item_count = 1}).error() == Error::missing_data);
    CHECK(ProblemModel{}.run_planner(ample_work).get_plan().is_optimal);
}

TEST_CASE("the planner survives the failure of each host allocation") {
    const ProblemModel model{generate_planted_problem(60, GENERATE(3U, 10U), mib, 2)};
    for (std::size_t success_count = 0;; ++success_count) {
        CountingHost host;
        host.fail_after(success_count);
        if (Result<AliasingPlanner> planner =
                AliasingPlanner::create(model.get_problem(), host.get_host_memory())) {
            const Status status = planner->improve_plan(ample_work);
            REQUIRE(status.error() == (host.has_failed() ? Error::out_of_host_memory : Error::none));
            REQUIRE(model.is_valid_layout(planner->get_plan()));
            unwrap_result(planner->improve_plan(ample_work));
            REQUIRE(planner->get_plan().height == mib);
        }
        REQUIRE(host.get_live_bytes() == 0);
        if (!host.has_failed()) break;
    }
}

}  // namespace
}  // namespace ashlar::test
