#include <ashlar/buddy.hpp>

#include "support/fragmentation.hpp"

#include <set>

namespace ashlar::test {

TEST_CASE("compaction reduces hole bytes, frees the emptied blocks, and moves no allocation twice") {
    const Algorithm algorithm = GENERATE(tlsf_algorithm, buddy_algorithm, plain_buddy_algorithm);
    CAPTURE(algorithm.name);
    AllocatorFixture fixture([&](AllocatorOptions& options) { options.policy.algorithm = algorithm; });
    const std::vector<Allocation> allocations =
        allocate_fragmented(fixture.allocator, 6000, sample_mixed_size);
    const Usage before = fixture.allocator.usage();

    std::set<const void*> moved;
    const MoveTotals totals = run_compaction(fixture.allocator, {.max_moves = 100},
                                             [&](Move& move) { moved.insert(move.source.record()); });
    const Usage after = fixture.allocator.usage();
    CHECK(moved.size() == totals.moves);
    CHECK(after.live_bytes == before.live_bytes);
    // Buddy's holes don't merge across the boundaries of its blocks.
    const bool is_buddy = algorithm.name == buddy_algorithm.name;
    CHECK(after.hole_bytes < before.hole_bytes / (is_buddy ? 10 : 30) * 6);
    CHECK(before.committed_bytes() - before.empty_block_bytes - after.committed_bytes() ==
          totals.emptied_bytes);
    CHECK(totals.moved_bytes < totals.emptied_bytes * 55 / 100);
}

TEST_CASE("with 10% unmovable allocations, compaction reduces waste from over 45% to under 25%") {
    AllocatorFixture fixture;
    PoolOptions pool_options{.memory_type = SmallBar::device_type, .block_size = 4 * mib};
    const Pool pool = unwrap_result(fixture.allocator.create_pool(pool_options));
    const PoolRef target_pool = GENERATE(false, true) ? pool : PoolRef{};
    std::mt19937_64 random(1);
    std::vector<Buffer> allocations(6000);
    for (Buffer& element : allocations) {
        const bool is_movable = random() % 10 != 0;  // sequenced, since the order of arguments is unspecified
        element =
            fixture.create_buffer(sample_mixed_size(random), {.movable = is_movable, .pool = target_pool});
    }
    erase_random(allocations, random);
    CHECK(compute_waste_ratio(fixture.allocator.usage()) > 0.45);
    run_compaction(fixture.allocator, {}, [](Move& move) { REQUIRE(move.source.is_movable()); });
    CHECK(compute_waste_ratio(fixture.allocator.usage()) < 0.25);
}

TEST_CASE("a single-block pool is compacted towards lower offsets") {
    const Algorithm algorithm = GENERATE(tlsf_algorithm, buddy_algorithm);
    AllocatorFixture fixture;
    const Pool pool = unwrap_result(fixture.allocator.create_pool({.memory_type = SmallBar::device_type,
                                                                   .algorithm = algorithm,
                                                                   .block_size = 64 * mib,
                                                                   .max_blocks = 1}));
    const Buffer unmovable_first = fixture.create_buffer(256, {.pool = pool});
    const bool is_tlsf = algorithm.name == tlsf_algorithm.name;
    const std::vector<Allocation> allocations =
        allocate_fragmented(fixture.allocator, is_tlsf ? 1600 : 1400, sample_mixed_size, {.pool = pool});
    const VkMemoryRequirements large = make_requirements(28 * mib);
    CHECK(fixture.allocator.allocate(large, {.pool = pool}).error() == Error::fragmented);

    std::set<const void*> moved;
    const MoveTotals totals = run_compaction(fixture.allocator, {.max_moves = 50}, [&](Move& move) {
        moved.insert(move.source.record());
        REQUIRE(move.destination.offset() < move.source.offset());
    });
    CHECK(moved.size() == totals.moves);
    CHECK(fixture.allocator.allocate(large, {.pool = pool}));
}

TEST_CASE("compacting a 64 MiB block with 10% unmovable allocations frees twelve 1 MiB ranges") {
    AllocatorFixture fixture;
    const Pool pool = unwrap_result(fixture.allocator.create_pool(
        {.memory_type = SmallBar::device_type, .block_size = 64 * mib, .max_blocks = 1}));
    std::mt19937_64 random(2);
    std::vector<Buffer> allocations(1024);
    for (Buffer& element : allocations)
        element = fixture.create_buffer(64 * kib, {.movable = random() % 10 != 0, .pool = pool});
    erase_random(allocations, random);
    CHECK(fixture.allocator.create_buffer(make_buffer_info(mib), {.pool = pool}).error() ==
          Error::fragmented);
    run_compaction(fixture.allocator);
    CHECK(fixture.create_buffers(12, mib, {.pool = pool}).size() == 12);
}

TEST_CASE(
    "a 32 MiB request in a full heap with 1 GiB of holes returns fragmented, and succeeds after compaction") {
    AllocatorFixture fixture(
        [](AllocatorOptions& options) { options.policy.heap_limits[SmallBar::device_heap] = 2 * gib; });
    const AllocationOptions options{.movable = true, .memory_types = 1U << SmallBar::device_type};
    std::vector<Buffer> allocations = fixture.create_buffers(4096, 512 * kib, options);
    for (std::size_t index = 0; index < allocations.size(); index += 2) allocations[index].reset();
    REQUIRE(fixture.allocator.usage().wasted_bytes() == gib);

    const Result<Buffer> failed = fixture.allocator.create_buffer(make_buffer_info(32 * mib), options);
    CHECK(failed.error() == Error::fragmented);
    CHECK(std::string(failed.message()).contains("compaction would help"));
    const std::uint64_t driver_allocation_count = fixture.get_driver_allocation_count();
    run_compaction(fixture.allocator);
    CHECK(fixture.get_driver_allocation_count() ==
          driver_allocation_count);  // so compaction cannot exceed a budget
    CHECK(fixture.create_buffer(32 * mib, options));
    CHECK(fixture.allocator.create_buffer(make_buffer_info(3 * gib / 2), options).error() ==
          Error::out_of_device_memory);
}

TEST_CASE("freeing an allocation during a pass cancels its move, and frees source and destination") {
    AllocatorFixture fixture;
    std::vector<Buffer> allocations = create_fragmented_buffers(fixture, 400, 32 * kib);
    Compactor compactor = unwrap_result(Compactor::create(fixture.allocator));
    const MoveList moves = unwrap_result(compactor.begin_pass({.max_moves = 3}));
    REQUIRE(moves.count == 3);
    const auto find_owner = [&](const Move& move) -> Buffer& {
        return *std::find(allocations.begin(), allocations.end(), move.source);
    };
    CHECK(find_owner(moves.moves[2]).pin().error() == Error::moving);
    const Buffer& copied = find_owner(moves.moves[2]);
    VkBuffer replacement = moves.moves[2].destination.buffer();

    find_owner(moves.moves[0]).reset();
    moves.moves[1].destroy(std::move(find_owner(moves.moves[1])));
    CHECK(compactor.begin_pass().error() == Error::pass_open);
    REQUIRE_OK(compactor.end_pass());
    CHECK(compactor.end_pass().error() == Error::no_open_pass);
    CHECK(compactor.totals().moves == 1);
    CHECK(copied.handle() == replacement);

    SECTION("the compactor is destroyed first") {
        compactor = {};
        CHECK(fixture.allocator.usage().allocations == allocations.size() - 2);
        CHECK(fixture.device.live().buffers == allocations.size() - 2);
    }
    SECTION("the sources of planned moves are freed first") {
        allocations.clear();
        CHECK(unwrap_result(compactor.begin_pass()).count == 0);
        CHECK(fixture.allocator.usage().allocations == 0);
    }
}

TEST_CASE("skipping every move in one memory type does not block compaction of another") {
    const auto measure_remaining_waste = [](bool skips_moves) {
        AllocatorFixture fixture;
        std::vector<Pool> pools;
        std::vector<Buffer> allocations;
        for (const std::uint32_t type : {SmallBar::device_type, SmallBar::system_type}) {
            pools.push_back(
                unwrap_result(fixture.allocator.create_pool({.memory_type = type, .block_size = mib})));
            if (type == SmallBar::device_type && !skips_moves) continue;
            std::vector<Buffer> buffers =
                fixture.create_buffers(64, 64 * kib, {.movable = true, .pool = pools.back()});
            for (std::size_t index = 0; index < buffers.size(); index += 4)
                allocations.push_back(std::move(buffers[index]));
        }
        const MoveTotals totals = run_compaction(fixture.allocator, {.max_moves = 2}, [](Move& move) {
            if (move.source.block().memory_type == SmallBar::device_type) move.skip();
        });
        CHECK(totals.emptied_blocks == 3);
        return pools.back().usage().wasted_bytes();
    };
    CHECK(measure_remaining_waste(true) == 0);
    CHECK(measure_remaining_waste(false) == 0);
}

TEST_CASE("max_bytes below the largest allocation is enforced, and the run terminates") {
    AllocatorFixture fixture;
    const std::vector<Allocation> allocations =
        allocate_fragmented(fixture.allocator, 3000, [](std::mt19937_64& random) {
            return random() % 200 == 0 ? 400 * kib : sample_log_uniform(random, 256, 64 * kib);
        });
    Compactor compactor = unwrap_result(Compactor::create(fixture.allocator));
    CHECK(compactor.begin_pass({.max_bytes = 0}).error() == Error::zero_size);
    while (!compactor.is_done()) {
        std::uint64_t bytes = 0;
        for (const Move& move : unwrap_result(compactor.begin_pass({.max_bytes = 100 * kib})))
            bytes += move.source.size();
        REQUIRE(bytes <= 100 * kib);
        unwrap_result(compactor.end_pass());
    }
    CHECK(compactor.totals().emptied_blocks > 0);
}

TEST_CASE(
    "with 700 blocks and max_moves 10, the block count falls steadily, and a second run moves nothing") {
    AllocatorFixture fixture;
    const Pool pool = unwrap_result(
        fixture.allocator.create_pool({.memory_type = SmallBar::device_type, .block_size = mib}));
    std::mt19937_64 random(22);
    std::vector<std::pair<Allocation, std::uint64_t>> allocations(36'000);
    for (auto& [allocation, alignment] : allocations) {
        alignment = bit(8 + static_cast<unsigned>(random() % 9));
        allocation = unwrap_result(
            fixture.allocator.allocate(make_requirements(sample_log_uniform(random, 256, 128 * kib), 64),
                                       {.movable = true, .min_alignment = alignment, .pool = pool}));
    }
    erase_random(allocations, random);
    const std::uint64_t objects_before = pool.usage().memory_objects;
    REQUIRE(objects_before >= 700);

    Compactor compactor = unwrap_result(Compactor::create(fixture.allocator, pool));
    std::uint64_t objects = objects_before;
    for (std::uint64_t pass = 1; !compactor.is_done(); ++pass) {
        if (unwrap_result(compactor.begin_pass({.max_moves = 10})).count > 10)
            FAIL("the pass exceeds max_moves 10");
        unwrap_result(compactor.end_pass());
        // Destinations are reserved for at most one block's allocations.
        if (pool.usage().allocations > allocations.size() + 1000)
            FAIL("more than 1000 destinations are reserved");
        if (pass % 100 == 0)
            CHECK(pool.usage().memory_objects < std::exchange(objects, pool.usage().memory_objects));
    }
    // Half was freed, but alignments of up to 64 KiB make many holes unusable.
    CHECK(pool.usage().memory_objects < objects_before * 2 / 3);
    CHECK(std::ranges::all_of(
        allocations, [](const auto& element) { return element.first.offset() % element.second == 0; }));
    CHECK(run_compaction(fixture.allocator).moves == 0);
}

TEST_CASE("with max_planning_ns 0, a pass plans exactly one block") {
    AllocatorFixture fixture;
    const std::vector<Allocation> allocations =
        allocate_fragmented(fixture.allocator, 3000, sample_mixed_size);
    Compactor compactor = unwrap_result(Compactor::create(fixture.allocator));
    std::set<VkDeviceMemory> sources;
    for (const Move& move : unwrap_result(compactor.begin_pass({.max_planning_ns = 0})))
        sources.insert(move.source.memory());
    CHECK(sources.size() == 1);
    CHECK_FALSE(compactor.is_done());
}

TEST_CASE("a compactor moves only the allocations of its pool") {
    AllocatorFixture fixture;
    const Pool pool = unwrap_result(fixture.allocator.create_pool({.memory_type = SmallBar::device_type}));
    const std::vector<Allocation> outside = allocate_fragmented(fixture.allocator, 1000, sample_mixed_size);
    const std::vector<Allocation> inside =
        allocate_fragmented(fixture.allocator, 1000, sample_mixed_size, {.pool = pool});
    const PoolRef scope = GENERATE(false, true) ? pool : PoolRef{};
    Compactor compactor = unwrap_result(Compactor::create(fixture.allocator, scope));
    const MoveList moves = unwrap_result(compactor.begin_pass());
    CHECK(moves.count > 0);
    CHECK(std::ranges::all_of(
        moves, [&](const Move& move) { return move.source.block().pool.state == scope.state; }));
}

TEST_CASE("a block that is pending evacuation serves requests before a new block is allocated") {
    AllocatorFixture fixture;
    const std::vector<Buffer> allocations = create_fragmented_buffers(fixture, 800, 32 * kib);
    Compactor compactor = unwrap_result(Compactor::create(fixture.allocator));
    unwrap_result(compactor.begin_pass({.max_moves = 1}));
    unwrap_result(compactor.end_pass());
    const std::uint64_t driver_allocation_count = fixture.get_driver_allocation_count();
    const std::vector<Buffer> more = fixture.create_buffers(300, 32 * kib, {.movable = true});
    CHECK(fixture.get_driver_allocation_count() == driver_allocation_count);
}

}  // namespace ashlar::test
