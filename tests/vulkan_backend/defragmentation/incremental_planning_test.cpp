// Blocks whose plan takes several passes.
#include "support/defragmenter_fixture.hpp"

#include <ashlar/buddy.hpp>

namespace ashlar::test {
namespace {

/// The planner's limit on ranges for a pass of 64 moves.
constexpr std::uint64_t range_budget = 128;

/// Two blocks of 4,096 buffers each. The first keeps every fourth, and the second keeps every other one.
struct TwoBlockFixture : AllocatorFixture {
    static constexpr std::size_t buffers_per_block = 4096;
    static constexpr std::size_t source_count = buffers_per_block / 4;

    explicit TwoBlockFixture(const Algorithm& algorithm = tlsf_algorithm)
        : AllocatorFixture([](AllocatorOptions& options) { options.policy.cache_small_ranges = false; }),
          pool(unwrap_result(allocator.create_pool(
              {.memory_type = SmallBar::device_type, .algorithm = algorithm, .block_size = 4 * mib}))) {
        std::vector<Buffer> buffers =
            create_buffers(2 * buffers_per_block, kib, {.movable = true, .pool = pool});
        REQUIRE(pool.usage().memory_objects == 2);
        for (std::size_t index = 0; index < buffers_per_block; index += 2) {
            if (index % 4 == 0) sources.push_back(std::move(buffers[index]));
            others.push_back(std::move(buffers[buffers_per_block + index]));
        }
        std::ranges::sort(sources, {}, [](const Buffer& buffer) { return buffer.offset(); });
    }

    std::uint64_t count_destinations() const {
        return pool.usage().allocations - others.size() -
               static_cast<std::uint64_t>(std::ranges::count_if(
                   sources, [](const Buffer& buffer) { return static_cast<bool>(buffer); }));
    }

    /// Returns the move count, and checks how many destinations the pass reserves or releases.
    std::size_t run_pass() {
        const std::uint64_t before = count_destinations();
        const std::size_t move_count = unwrap_result(compactor.begin_pass({.max_moves = 64})).count;
        const std::uint64_t after = count_destinations();
        REQUIRE(std::max(before, after) - std::min(before, after) <= range_budget);
        unwrap_result(compactor.end_pass());
        return move_count;
    }

    MoveTotals finish_run() {
        while (!compactor.is_done()) run_pass();
        CHECK(count_destinations() == 0);
        return compactor.totals();
    }

    Pool pool;
    std::vector<Buffer> sources;
    std::vector<Buffer> others;
    Compactor compactor = unwrap_result(Compactor::create(allocator));
};

}  // namespace

TEST_CASE("a pass of 64 moves plans 128 allocations, and moves none before the block's plan is complete") {
    TwoBlockFixture fixture(GENERATE(tlsf_algorithm, buddy_algorithm));
    for (std::uint64_t planned = range_budget; planned < fixture.source_count; planned += range_budget) {
        REQUIRE(fixture.run_pass() == 0);
        REQUIRE(fixture.count_destinations() == planned);
        REQUIRE_FALSE(fixture.compactor.is_done());
    }
    CHECK(fixture.run_pass() == 64);
    const MoveTotals totals = fixture.finish_run();
    CHECK(totals.moves == fixture.source_count);
    CHECK(totals.emptied_blocks == 1);
    CHECK(fixture.pool.usage().memory_objects == 1);
}

TEST_CASE("a pass ends when its searches have skipped 512 holes of closed blocks") {
    TwoBlockFixture fixture;
    // Filling the first block's holes and freeing every other range puts 1 KiB holes at the head of the free
    // list.
    std::vector<Buffer> fillers = fixture.create_buffers(5120, kib, {.movable = true, .pool = fixture.pool});
    VkDeviceMemory source_memory = fixture.sources[0].memory();
    std::ranges::stable_partition(fillers,
                                  [&](const Buffer& buffer) { return buffer.memory() != source_memory; });
    std::size_t other_count = 0;
    for (Buffer& buffer : fillers) {
        const bool is_source = buffer.memory() == source_memory;
        if (is_source && buffer.offset() % (2 * kib) == 0) {
            fixture.sources.push_back(std::move(buffer));
        } else {
            other_count += is_source ? 0 : 1;
            buffer.reset();
        }
    }
    REQUIRE(other_count == 2048);
    fixture.sources.back().reset();  // makes the first block the emptiest
    CHECK(fixture.run_pass() == 0);
    CHECK(fixture.count_destinations() == 0);
    CHECK(fixture.run_pass() == 0);
    CHECK(fixture.count_destinations() == range_budget);
    CHECK(fixture.finish_run().moves == 2047);
}

TEST_CASE("an incomplete plan tolerates frees, pins and the end of the run") {
    TwoBlockFixture fixture;
    for (int pass = 0; pass < 3; ++pass) REQUIRE(fixture.run_pass() == 0);
    const auto free_sources = [&](std::size_t first, std::size_t end) {
        for (std::size_t index = first; index < end; ++index) fixture.sources[index].reset();
    };
    const auto check_block_is_open = [&] {
        const std::uint64_t driver_allocation_count = fixture.get_driver_allocation_count();
        const auto buffers = fixture.create_buffers(4096, kib, {.movable = true, .pool = fixture.pool});
        CHECK(fixture.get_driver_allocation_count() == driver_allocation_count);
    };

    SECTION("planning resumes after the last planned allocations are freed") {
        const std::size_t first = GENERATE(0U, 300U);
        free_sources(first, 400);
        const MoveTotals totals = fixture.finish_run();
        CHECK(totals.moves == fixture.source_count - (400 - first));
        CHECK(totals.emptied_blocks == 1);
    }
    SECTION("the whole block is freed") {
        free_sources(0, fixture.source_count);
        const MoveTotals totals = fixture.finish_run();
        CHECK(totals.moves == 0);
        CHECK(totals.emptied_blocks == 0);
    }
    SECTION("a pin on the last allocation discards the plan, and no move is wasted") {
        unwrap_result(fixture.sources.back().pin());
        // Otherwise the second block would be emptied into the first.
        unwrap_result(fixture.others.back().pin());
        const MoveTotals totals = fixture.finish_run();
        CHECK(totals.moves == 0);
        CHECK(totals.emptied_blocks == 0);
        check_block_is_open();
    }
    SECTION("destroying the compactor releases the destinations") {
        fixture.compactor = {};
        CHECK(fixture.count_destinations() == 0);
        check_block_is_open();
    }
}

TEST_CASE("a step with the default max_moves moves at most 256 buffers, and the run completes") {
    DefragmenterFixture fixture;
    const std::vector<Buffer> buffers = create_fragmented_buffers(fixture, 12'000, 1100);
    write_indices(buffers);
    std::uint64_t max_move_count = 0;
    do max_move_count = std::max(max_move_count, fixture.step({.max_bytes = 16 * mib}).moves);
    while (fixture.defragmenter.is_running());
    fixture.finish();
    CHECK(max_move_count == 256);
    CHECK(verify_indices(buffers));
    CHECK(fixture.allocator.usage().allocations == buffers.size());
}

}  // namespace ashlar::test
