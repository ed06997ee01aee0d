// The block policy alone, on a memory source that makes no Vulkan call.
#include "allocator/blocks/block_allocator.hpp"

#include "support/catch.hpp"
#include "support/unwrap_result.hpp"

#include <random>
#include <set>
#include <vector>

namespace ashlar::detail {
namespace {

using test::unwrap_result;

/// One device-local heap of 1 GiB.
class FakeMemorySource final : public MemorySource {
public:
    Status allocate(Block& block, const AllocationRequest* /*request*/) override {
        REQUIRE(blocks.insert(&block).second);
        committed_bytes += block.size;
        ++allocation_count;
        return {};
    }
    void free(Block& block) override {
        REQUIRE(blocks.erase(&block) == 1);
        committed_bytes -= block.size;
    }
    Status map(Block& /*block*/, std::uint32_t /*count*/) override { return Error::map_failed; }
    void unmap(Block& /*block*/, std::uint32_t /*count*/) override {}
    bool unmap_if_unused(Block& /*block*/) override { return false; }
    HeapBudgets query_budgets() override {
        return {Budget{.budget = budget_bytes, .usage = committed_bytes}};
    }

    std::set<const Block*> blocks;
    std::uint64_t committed_bytes = 0;
    std::uint64_t allocation_count = 0;
    std::uint64_t budget_bytes = gib;
};

Settings make_settings() {
    const VkPhysicalDeviceMemoryProperties memory{
        .memoryTypeCount = 2,
        .memoryTypes = {{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0},
                        {VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, 1}},
        .memoryHeapCount = 2,
        .memoryHeaps = {{gib, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}, {gib, 0}}};
    return {.types = {memory, VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, 0},
            .policy = {.time_source = frames_only},
            .reports_budgets = true};
}

struct BlockFixture {
    ~BlockFixture() {  // NOLINT(bugprone-exception-escape): CHECK records a failure, and doesn't throw
        allocator.release_empty_blocks(UINT32_MAX, true);
        CHECK(source.blocks.empty());
    }

    Block& acquire_block(std::uint64_t size) {
        if (Block* block = allocator.take_cached_block({}, size, size)) return *block;
        const AllocationOptions options;
        const AllocationRequest request{{.size = size}, options};
        return *unwrap_result(allocator.create_block({}, size, LimitMode::limit, &request));
    }
    void release_block(Block& block) {
        if (allocator.cache_block(block)) allocator.release_excess();
    }
    void run_frames(std::uint64_t count) {
        for (; count != 0; --count) allocator.on_frame();
    }

    const Settings settings = make_settings();
    FakeMemorySource source;
    BlockAllocator allocator{settings, source};
};

}  // namespace

TEST_CASE("a block that recurs within 1,800 frames is allocated at most twice, and expires within 3,600") {
    BlockFixture fixture;
    const std::uint64_t period = GENERATE(1U, 599U, 601U, 1000U, 1800U);
    for (int count = 0; count < 10; ++count) {
        fixture.run_frames(period);
        fixture.release_block(fixture.acquire_block(64 * mib));
    }
    CHECK(fixture.source.allocation_count == (period < 600 ? 1 : 2));
    fixture.run_frames(3600);
    CHECK(fixture.source.committed_bytes == 0);
}

TEST_CASE("no block is cached while the committed bytes exceed the budget") {
    BlockFixture fixture;
    std::mt19937_64 random(GENERATE(1U, 2U, 3U));
    std::vector<Block*> used_blocks;
    std::uint64_t used_bytes = 0;
    for (int step = 0; step < 5000; ++step) {
        if (random() % 50 == 0) {
            fixture.source.budget_bytes = (64 + random() % 512) * mib;
            fixture.run_frames(1 + random() % 100);
        } else if (used_blocks.size() <= random() % 24) {
            used_blocks.push_back(&fixture.acquire_block((2 * mib) << (random() % 5)));
            used_bytes += used_blocks.back()->size;
        } else {
            std::swap(used_blocks[random() % used_blocks.size()], used_blocks.back());
            used_bytes -= used_blocks.back()->size;
            fixture.release_block(*used_blocks.back());
            used_blocks.pop_back();
        }
        REQUIRE(fixture.allocator.get_block_totals(0).bytes == fixture.source.committed_bytes);
        REQUIRE(fixture.source.committed_bytes <= std::max(used_bytes, fixture.source.budget_bytes));
    }
    for (Block* block : used_blocks) fixture.release_block(*block);
}

TEST_CASE("a preference for dedicated memory lapses after 3 short lifetimes, until 1,800 idle frames pass") {
    DedicationPolicy policy;
    const auto run_cycle = [&](std::uint64_t frame, std::uint64_t lifetime_frames, std::uint64_t size) {
        if (!policy.should_dedicate(size, {frame})) return false;
        Block block({}, size, false);
        block.timestamp = {frame};
        block.serial = policy.get_next_serial();
        policy.on_block_freed(block, {frame + lifetime_frames});
        return true;
    };
    for (std::uint64_t frame = 0; frame < 10; ++frame) CHECK(run_cycle(frame, 1, 8 * mib) == (frame < 3));
    CHECK(run_cycle(10, 1, 32 * mib));
    for (std::uint64_t cycle = 1; cycle < 10; ++cycle) CHECK(run_cycle(cycle * 1810, 1800, 8 * mib));
}

}  // namespace ashlar::detail
