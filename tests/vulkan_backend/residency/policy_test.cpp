// Which resources `Residency` moves, and when.
#include "vulkan_backend/residency/residency_fixture.hpp"

#include <map>

namespace ashlar::test {

TEST_CASE("after the budget halves, the used resources stay and the driver's usage falls") {
    const std::size_t period = GENERATE(2U, 3U, 5U);
    ResidencyFixture fixture(128 * mib);
    const std::vector<Buffer> buffers = fixture.create_movable_buffers(100);
    const auto is_used = [&](std::size_t index) { return index % period == 0; };
    CHECK(fixture.run_frames(8, buffers, is_used) == 0);

    fixture.set_budget(64 * mib);
    const std::uint64_t implied_steps = (fixture.get_device_bytes() - 64 * mib) / fixture.limits.max_bytes;
    fixture.run_frames(static_cast<int>(2 * implied_steps), buffers, is_used);
    CHECK(fixture.get_device_bytes() <= 64 * mib);
    fixture.run_frames(20, buffers, is_used);
    CHECK(fixture.get_device_bytes() <= 60 * mib);
    CHECK(fixture.totals.promoted_bytes == 0);
    for (std::size_t index = 0; index < buffers.size(); index += period)
        CHECK(is_device_local(buffers[index]));
    CHECK(fixture.run_frames(20, buffers, is_used) == 0);
    CHECK(fixture.reported_budgets == std::vector{128 * mib, 64 * mib});
}

TEST_CASE("the least recently used resources are demoted first") {
    ResidencyFixture fixture(128 * mib);
    const std::vector<Buffer> buffers = fixture.create_movable_buffers(96);
    for (std::size_t group = 0; group < 4; ++group)
        fixture.run_frames(5, buffers, [&](std::size_t index) { return index % 4 == group; });
    fixture.set_budget(80 * mib);
    fixture.run_frames(40);
    std::array<std::size_t, 4> local_counts{};
    for (std::size_t index = 0; index < buffers.size(); ++index)
        local_counts[index % 4] += is_device_local(buffers[index]);
    CHECK(fixture.get_device_bytes() <= 75 * mib);
    CHECK(std::ranges::is_sorted(local_counts));
    CHECK(local_counts[0] < 12);
    CHECK(local_counts[3] == 24);
}

TEST_CASE("a budget that grows promotes the demoted resources that are used, and no others") {
    ResidencyFixture fixture(128 * mib);
    const std::vector<Buffer> buffers = fixture.create_movable_buffers(80);
    fixture.set_budget(1);
    fixture.run_frames(40);
    CHECK(count_device_local(buffers) <= 2);  // an arena may retain a block of 2 MiB
    fixture.set_budget(128 * mib);
    fixture.run_frames(40, std::span(buffers).last(30));
    CHECK(count_device_local(std::span(buffers).last(30)) == 30);
    CHECK(count_device_local(buffers) <= 32);
}

TEST_CASE("resources that spilled at creation are promoted when memory is freed, even if unused") {
    ResidencyFixture fixture(64 * mib);
    std::vector<Buffer> fixed_buffers = fixture.create_buffers(64, mib);
    const std::vector<Buffer> buffers = fixture.create_movable_buffers(36);
    CHECK(fixture.run_frames(20) == 0);
    CHECK(count_device_local(buffers) == 0);
    fixed_buffers.clear();
    fixture.run_frames(40);
    CHECK(count_device_local(buffers) == 36);
}

TEST_CASE("a working set that jumps displaces the idle resources") {
    ResidencyFixture fixture(64 * mib);
    const std::vector<Buffer> buffers = fixture.create_movable_buffers(128);
    for (const std::size_t first : {90U, 0U, 45U, 20U}) {
        const auto working_set = std::span(buffers).subspan(first, 38);
        fixture.run_frames(40, working_set);
        CHECK(count_device_local(working_set) == 38);
        CHECK(fixture.get_device_bytes() <= 60 * mib);
    }
}

TEST_CASE("a resource larger than any hole is promoted") {
    ResidencyFixture fixture(64 * mib);
    fixture.limits.max_bytes = 16 * mib;
    std::vector<Buffer> buffers = fixture.create_movable_buffers(64);
    buffers.push_back(fixture.create_buffer(15 * mib, {.movable = true}));
    CHECK(!is_device_local(buffers.back()));
    const auto is_used = [](std::size_t index) { return index % 2 == 0; };
    fixture.run_frames(80, buffers, is_used);
    for (std::size_t index = 0; index < buffers.size(); index += 2) CHECK(is_device_local(buffers[index]));
}

TEST_CASE("a working set of twice the budget stops moving, whatever the interval between uses") {
    const std::size_t interval = GENERATE(1U, 3U, 10U, 40U);
    CAPTURE(interval);
    ResidencyFixture fixture(32 * mib);
    const std::vector<Buffer> buffers = fixture.create_movable_buffers(240, 256 * kib);
    const auto is_used = [&](std::size_t index) { return (index + fixture.frame) % interval == 0; };
    CHECK(fixture.run_frames(200, buffers, is_used) < 4 * 60 * mib);
    CHECK(fixture.run_frames(80, buffers, is_used) == 0);
    CHECK(count_device_local(buffers) >= 96);
}

TEST_CASE("random uses of twice the budget move far less than an LRU would") {
    ResidencyFixture fixture(32 * mib);
    const std::vector<Buffer> buffers = fixture.create_movable_buffers(240, 256 * kib);
    std::mt19937_64 random(1);
    const auto is_used = [&](std::size_t) { return random() % 4 == 0; };
    fixture.run_frames(300, buffers, is_used);
    // Half of the uses miss, and each miss moves two buffers.
    constexpr std::uint64_t lru_bytes_per_frame = 240 / 4 * 256 * kib;
    CHECK(fixture.run_frames(100, buffers, is_used) < 100 * lru_bytes_per_frame / 50);
}

TEST_CASE("a higher priority displaces a lower one when both are in use") {
    const bool has_priority_blocks = GENERATE(false, true);
    ResidencyFixture fixture(
        64 * mib, [&](AllocatorOptions& options) { options.policy.priority_blocks = has_priority_blocks; });
    std::vector<Buffer> buffers = fixture.create_movable_buffers(64, mib, 0.2F);
    std::ranges::move(fixture.create_movable_buffers(30, mib, 0.9F), std::back_inserter(buffers));
    fixture.run_frames(100, buffers);
    CHECK(count_device_local(std::span(buffers).last(30)) == 30);
    CHECK(count_device_local(buffers) >= 45);
    CHECK(fixture.run_frames(20, buffers) == 0);

    fixture.set_budget(44 * mib);
    fixture.run_frames(60, buffers);
    CHECK(count_device_local(std::span(buffers).last(30)) == 30);
    CHECK(fixture.get_device_bytes() <= 44 * mib);
}

TEST_CASE("resources of mixed sizes and priorities stop moving, within or above the budget") {
    const std::uint64_t seed = GENERATE(range(0U, 12U));
    CAPTURE(seed);
    ResidencyFixture fixture(256 * mib, skip_buffer_copies);
    fixture.limits.max_bytes = 32 * mib;
    std::mt19937_64 random(seed);
    std::vector<Buffer> buffers;
    for (std::uint64_t bytes = 0; bytes < 512 * mib; bytes += buffers.back().size()) {
        const float priority = 0.25F * static_cast<float>(1 + random() % 3);
        buffers.push_back(fixture.create_buffer(sample_log_uniform(random, 4 * kib, 8 * mib),
                                                {.movable = true, .priority = priority}));
    }
    for (const std::size_t percent : {40U, 75U}) {
        CAPTURE(percent);
        const auto working_set = std::span(buffers).last(buffers.size() * percent / 100);
        fixture.run_frames(300, working_set);
        // A compaction that has failed is repeated at growing intervals, so a few bytes may still move.
        CHECK(fixture.run_frames(100, working_set) <= 8 * mib);
    }
}

TEST_CASE("immovable buffers that are created in a full heap keep no block from being emptied") {
    ResidencyFixture fixture(128 * mib, skip_buffer_copies);
    std::mt19937_64 random(1);
    std::vector<Buffer> buffers;
    for (int index = 0; index < 400; ++index) {
        const bool is_movable = index % 4 != 0;
        buffers.push_back(fixture.create_buffer(
            sample_log_uniform(random, 16 * kib, is_movable ? 4 * mib : 128 * kib), {.movable = is_movable}));
        CHECK(buffers.back().is_movable() == is_movable);
    }
    fixture.set_budget(16 * mib);
    fixture.run_frames(100);
    CHECK(fixture.get_device_bytes() <= 16 * mib);
}

TEST_CASE("a resource larger than max_bytes is reported instead of demoted") {
    ResidencyFixture fixture(128 * mib, skip_buffer_copies);
    std::vector<Buffer> buffers = fixture.create_movable_buffers(16, 6 * mib);
    const auto used_buffers = std::span(buffers).first(4);
    fixture.run_frames(8, used_buffers);
    fixture.set_budget(64 * mib);
    for (int frame = 0; frame < 20; ++frame) {
        CHECK(fixture.run_frames(1, used_buffers) == 0);
        for (const AllocationView& failed : std::exchange(fixture.failed_demotions, {}))
            CHECK(fixture.migrate(failed, MemoryDomain::host) == Error::none);
    }
    CHECK(fixture.get_device_bytes() <= 60 * mib);
    CHECK(count_device_local(used_buffers) == 4);
}

TEST_CASE("pinned, mapped and pooled resources stay, and the other blocks are emptied") {
    ResidencyFixture fixture(128 * mib);
    const std::vector<Buffer> buffers = fixture.create_movable_buffers(60);
    unwrap_result(buffers[59].pin());
    const Pool pool =
        unwrap_result(fixture.allocator.create_pool({.memory_type = buffers[0].block().memory_type}));
    const Buffer pooled = fixture.create_buffer(mib, {.movable = true, .pool = pool});
    const Buffer mapped = fixture.create_buffer(
        mib, {.intent = Intent::dynamic, .movable = true, .move_despite = {.mapping = true}});
    fixture.set_budget(32 * mib);
    fixture.run_frames(40);
    CHECK(fixture.get_device_bytes() <= 30 * mib);
    for (const Buffer* buffer : {&buffers[59], &pooled, &mapped}) {
        CHECK(is_device_local(*buffer));
        CHECK(fixture.migrate(*buffer, MemoryDomain::host) == Error::not_movable);
    }
}

TEST_CASE("images that no host type accepts are reported, the idle ones first") {
    ResidencyFixture fixture(128 * mib);
    fixture.device.override_requirements(
        [](const tools::ResourceQuery& query, tools::ResourceRequirements& required) {
            if (query.image) required.type_bits = 0b10;
        });
    const Bytes texels(mib);
    std::vector<Image> images(48);
    for (Image& image : images) image = fixture.create_texture(make_texture_info(512, 512), texels);
    const auto is_used = [](std::size_t index) { return index % 3 == 0; };
    fixture.run_frames(8, images, is_used);
    CHECK(fixture.migrate(images[0], MemoryDomain::host) == Error::no_memory_type);
    fixture.set_budget(36 * mib);

    SECTION("an owner that drops them gets within the budget") {
        for (int frame = 0; frame < 60; ++frame) {
            fixture.run_frames(1, images, is_used);
            for (const AllocationView& failed : std::exchange(fixture.failed_demotions, {}))
                std::ranges::find(images, failed, [](const AllocationView& view) { return view; })->reset();
        }
        CHECK(fixture.get_device_bytes() <= 36 * mib);
        for (std::size_t index = 0; index < images.size(); index += 3) CHECK(images[index]);
    }
    SECTION("an owner that keeps them hears of each once in 64 frames") {
        fixture.run_frames(64, images, is_used);
        CHECK(!fixture.failed_demotions.empty());
        for (const AllocationView& image : images)
            CHECK(std::ranges::count(fixture.failed_demotions, image) <= 1);
    }
}

TEST_CASE("on unified memory nothing moves, and budget changes are reported") {
    ResidencyFixture fixture(64 * mib, defer_destruction,
                             GENERATE(as<std::string>{}, unified_gpu, "amd-vega-11-apu-windows"));
    const std::vector<Buffer> buffers = fixture.create_movable_buffers(80);
    CHECK(fixture.run_frames(5, buffers) == 0);
    fixture.set_budget(16 * mib);
    CHECK(fixture.run_frames(20, std::span(buffers).last(10)) == 0);
    VkBuffer handle = buffers[0].handle();
    CHECK(fixture.migrate(buffers[0], MemoryDomain::host) == Error::none);
    CHECK(buffers[0].handle() == handle);
    CHECK(fixture.reported_budgets == std::vector{64 * mib, 16 * mib});
}

TEST_CASE("with pageable memory, a block has priority 0 while it is being emptied") {
    static std::map<VkDeviceMemory, float> priorities;
    priorities.clear();
    ResidencyFixture fixture(128 * mib, [](AllocatorOptions& options) {
        options.features.pageable_device_local_memory = true;
        options.functions.vkSetDeviceMemoryPriorityEXT = [](VkDevice, VkDeviceMemory memory, float priority) {
            priorities[memory] = priority;
        };
    });
    const std::vector<Buffer> buffers = fixture.create_movable_buffers(100);
    fixture.set_budget(32 * mib);
    fixture.step();
    CHECK(priorities.size() > 1);
    for (const auto& [memory, priority] : priorities) CHECK(priority == 0);
    fixture.set_budget(128 * mib);
    fixture.step();
    for (const auto& [memory, priority] : priorities) CHECK(priority == default_priority);
}

}  // namespace ashlar::test
