// Merging of buffer writes into copy commands and regions.
#include "support/frame_fixture.hpp"

#include <ashlar/buddy.hpp>
#include <ashlar/linear.hpp>

namespace ashlar::test {
namespace {

struct RegionCounter {
    static inline std::uint32_t regions;
    static inline PFN_vkCmdCopyBuffer copy;

    static void count(VkCommandBuffer commands, VkBuffer from, VkBuffer to, std::uint32_t count,
                      const VkBufferCopy* copies) {
        regions += count;
        copy(commands, from, to, count, copies);
    }
};

struct RegionCountingFixture : FrameFixture {
    explicit RegionCountingFixture(const ConfigureOptions& configure = defer_destruction)
        : FrameFixture(discrete_gpu, {.first_stage_size = 2 * mib}, [&](AllocatorOptions& options) {
              configure(options);
              options.functions.vkCmdCopyBuffer = RegionCounter::count;
          }) {
        RegionCounter::copy = device.vk.vkCmdCopyBuffer;
    }

    /// Each vkCmdUpdateBuffer counts as a region.
    std::uint64_t record_regions() {
        RegionCounter::regions = 0;
        const std::uint64_t update_count = device.call_count("vkCmdUpdateBuffer");
        record();
        return RegionCounter::regions + device.call_count("vkCmdUpdateBuffer") - update_count;
    }
};

}  // namespace

TEST_CASE("adjacent writes merge into one region, and overlapping ones need no barrier between them") {
    RegionCountingFixture fixture;
    const Buffer buffer = fixture.create_buffer(700);
    Bytes data = make_random_bytes(700);
    for (std::uint64_t offset = 0; offset < 700; offset += 7)
        unwrap_result(fixture.uploader.write(buffer, &data[offset], 7, {.offset = offset}));
    CHECK(fixture.record_regions() == 1);

    for (std::uint64_t inset = 0; inset < 300; ++inset) {
        std::memset(&data[inset], static_cast<int>(inset), 700 - 2 * inset);
        unwrap_result(fixture.uploader.write(buffer, &data[inset], 700 - 2 * inset, {.offset = inset}));
    }
    fixture.record();
    CHECK(fixture.get_copy_count() == 2);
    CHECK(fixture.device.call_count("vkCmdPipelineBarrier") == 4);
    CHECK(are_bytes_equal(fixture.read_back_bytes(buffer), data));
}

TEST_CASE("writes to contiguous buffers merge into one region, and skipped buffers keep their data") {
    RegionCountingFixture fixture;
    const std::size_t size = GENERATE(1024U, 1000U, 4500U, 20'001U);
    const std::vector<Buffer> buffers = fixture.create_buffers(40, size);
    std::vector<Bytes> models;
    for (const Buffer& buffer : buffers)
        unwrap_result(
            fixture.uploader.initialize(buffer, models.emplace_back(make_random_bytes(size, models.size()))));
    CHECK(fixture.record_regions() == 1);

    const std::uint64_t created = fixture.device.call_count("vkCreateBuffer");
    for (std::size_t index = 0; index < 40; ++index) {
        if (index % 10 == 5) continue;
        models[index] = make_random_bytes(size, 100 + index);
        unwrap_result(fixture.uploader.write(buffers[index], models[index].data(), size));
    }
    // This write splits a merged region.
    std::memset(&models[12][100], 7, 50);
    unwrap_result(fixture.uploader.write(buffers[12], &models[12][100], 50, {.offset = 100}));
    CHECK(fixture.record_regions() == 7);
    CHECK(fixture.device.call_count("vkCreateBuffer") == created);
    for (std::size_t index = 0; index < 40; ++index)
        CHECK(are_bytes_equal(fixture.read_back_bytes(buffers[index]), models[index]));
}

TEST_CASE("regions do not merge across unwritten bytes of a buffer") {
    RegionCountingFixture fixture;
    const std::vector<Buffer> buffers = fixture.create_buffers(2, 1024);
    std::array models{make_random_bytes(1024), make_random_bytes(1024, 2)};
    for (std::size_t index = 0; index < 2; ++index)
        unwrap_result(fixture.uploader.initialize(buffers[index], models[index]));
    fixture.record();

    // The staging alignment of 16 leaves the same gap between the sources as between the destinations.
    std::memset(models[0].data(), 1, 1016);
    unwrap_result(fixture.uploader.write(buffers[0], models[0].data(), 1016));
    unwrap_result(fixture.uploader.write(buffers[1], models[1].data(), 1024));
    CHECK(fixture.record_regions() == 2);
    for (std::size_t index = 0; index < 2; ++index)
        CHECK(are_bytes_equal(fixture.read_back_bytes(buffers[index]), models[index]));
}

TEST_CASE("regions do not merge across the padding of an aliased buffer") {
    RegionCountingFixture fixture;
    const bool is_declared = GENERATE(false, true);
    const Buffer first = fixture.create_buffer(1000, {.may_alias = is_declared});
    const Buffer second = fixture.create_buffer(1000, {.may_alias = is_declared});
    REQUIRE(second.offset() == first.offset() + 1024);
    for (const Buffer* buffer : {&first, &second})
        unwrap_result(fixture.uploader.initialize(*buffer, make_random_bytes(1000)));
    Alias<VkBuffer> alias;
    if (!is_declared)
        alias = unwrap_result(fixture.allocator.create_buffer_alias(first, make_buffer_info(64)));
    CHECK(fixture.record_regions() == 2);
    fixture.finish();
}

TEST_CASE("a failed block-spanning buffer is created only once per block") {
    RegionCountingFixture fixture;
    fixture.device.override_requirements(
        [](const auto&, auto& required) { required.size = align_up(required.size, required.alignment); });
    const Pool pool = unwrap_result(
        fixture.allocator.create_pool({.memory_type = SmallBar::device_type, .block_size = mib + 8}));
    const std::vector<Buffer> buffers = fixture.create_buffers(100, 1024, {.pool = pool});
    for (const Buffer& buffer : buffers)
        unwrap_result(fixture.uploader.initialize(buffer, make_random_bytes(1024)));
    const std::uint64_t created = fixture.device.call_count("vkCreateBuffer");
    CHECK(fixture.record_regions() == 100);
    CHECK(fixture.device.call_count("vkCreateBuffer") == created + 1);
    fixture.finish();
}

TEST_CASE("writes to non-contiguous buffers use no staging memory for padding") {
    FrameFixture fixture(discrete_gpu, {.first_stage_size = 64 * kib, .max_staging_bytes = 64 * kib});
    std::vector<Buffer> buffers(1000);
    for (Buffer& buffer : buffers)
        buffer = unwrap_result(
            fixture.allocator.create_buffer(make_buffer_info(64, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT)));
    std::ranges::reverse(buffers);
    const Bytes data = make_random_bytes(64);
    CHECK(std::ranges::all_of(buffers, [&](const Buffer& buffer) {
        return static_cast<bool>(fixture.uploader.initialize(buffer, data));
    }));
}

TEST_CASE("merged regions preserve data under random partial writes, moves and frees") {
    const Algorithm algorithm = GENERATE(tlsf_algorithm, buddy_algorithm, linear_algorithm);
    const bool caches = GENERATE(false, true);
    FrameFixture fixture(
        tiler_gpu, {.first_stage_size = 16 * kib, .always_stage = true}, [&](AllocatorOptions& options) {
            defer_destruction(options);
            options.policy = {
                .algorithm = algorithm, .max_block_size = 128 * kib, .cache_small_ranges = caches};
        });
    Defragmenter defragmenter = unwrap_result(Defragmenter::create(fixture.allocator, {.min_waste = 0}));
    std::mt19937_64 random(1);
    std::vector<std::pair<Buffer, Bytes>> entries;
    const auto overwrite_random_ranges = [&] {
        for (auto& [buffer, model] : entries) {
            if (random() % 3 == 0) continue;
            const std::size_t begin = random() % 4 != 0 ? 0 : random() % model.size();
            const std::size_t rest = model.size() - begin;
            const std::size_t size = random() % 4 != 0 ? rest : 1 + random() % rest;
            std::ranges::copy(make_random_bytes(size, random()), &model[begin]);
            unwrap_result(fixture.uploader.write(buffer, &model[begin], size, {.offset = begin}));
        }
    };
    for (int frame = 0; frame < 10; ++frame) {
        for (int count = 0; count < 30; ++count) {
            const std::size_t size = sample_log_uniform(random, 4, 20'000);
            entries.emplace_back(fixture.create_buffer(size, {.movable = true}),
                                 make_random_bytes(size, random()));
            unwrap_result(fixture.uploader.initialize(entries.back().first, entries.back().second));
        }
        overwrite_random_ranges();
        unwrap_result(defragmenter.step(fixture.commands, {}, [](const Moved&) {}));
        std::ranges::sort(entries, {}, [](const auto& entry) { return entry.first.offset(); });
        overwrite_random_ranges();
        erase_random(entries, random, 3);
        for (const auto& [buffer, model] : entries)
            REQUIRE(are_bytes_equal(fixture.read_back_bytes(buffer), model));
    }
}

TEST_CASE("FrameRing returns only_exported_types when every memory type is exportable") {
    FrameFixture fixture(discrete_gpu, {}, [](AllocatorOptions& options) {
        options.export_types.fill(VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT);
    });
    FrameRing ring = unwrap_result(FrameRing::create(fixture.allocator));
    CHECK(ring.allocate(4).error() == Error::only_exported_types);
}

TEST_CASE("regions do not merge with canaries, exportable memory or concurrent sharing") {
    enum class Case : std::uint8_t { canaries, exported, concurrent };
    const Case variant = GENERATE(Case::canaries, Case::exported, Case::concurrent);
    RegionCountingFixture fixture([&](AllocatorOptions& options) {
        if (variant == Case::canaries) options.checks = {.margin = 16, .canaries = true};
        if (variant != Case::exported) return;
        // The staging buffer must avoid upload_type.
        for (const std::uint32_t type : {SmallBar::device_type, SmallBar::upload_type})
            options.export_types[type] = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    });
    const VkExternalMemoryBufferCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
                                                    nullptr, VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    const std::array families{0U, 1U};
    VkBufferCreateInfo info = make_buffer_info(1000);
    if (variant == Case::exported) info.pNext = &external;
    if (variant == Case::concurrent) {
        info.sharingMode = VK_SHARING_MODE_CONCURRENT;
        info.queueFamilyIndexCount = families.size();
        info.pQueueFamilyIndices = families.data();
    }
    std::array<Buffer, 5> buffers;
    for (Buffer& buffer : buffers) buffer = unwrap_result(fixture.allocator.create_buffer(info));
    for (const Buffer& buffer : buffers)
        unwrap_result(fixture.uploader.write(buffer, make_random_bytes(1000).data(), 1000));
    CHECK(fixture.record_regions() == buffers.size());
    fixture.finish();
}

TEST_CASE("interleaved writes record one copy per staging buffer and destination, and apply in call order") {
    FrameFixture fixture(discrete_gpu, {.first_stage_size = 16 * kib});
    constexpr std::size_t size = 100'000;
    const std::vector<Buffer> buffers = fixture.create_buffers(3, size);
    std::vector<Bytes> models(3, Bytes(size));
    for (const Buffer& buffer : buffers) unwrap_result(fixture.uploader.initialize(buffer, models[0]));
    fixture.finish();
    fixture.uploader.trim();
    const std::uint64_t before = fixture.device.call_count("vkCmdCopyBuffer");

    std::mt19937_64 random(1);
    for (std::size_t count = 0; count < 900; ++count) {
        const Bytes data = make_random_bytes(64, random());
        const std::size_t offset = random() % (size - 64);
        unwrap_result(fixture.uploader.write(buffers[count % 3], data.data(), 64, {.offset = offset}));
        std::memcpy(&models[count % 3][offset], data.data(), 64);
    }
    fixture.record();
    REQUIRE(fixture.uploader.capacity() == (16 + 16 + 32) * kib);
    CHECK(fixture.device.call_count("vkCmdCopyBuffer") - before == 3 * 3);
    for (std::size_t index = 0; index < 3; ++index)
        CHECK(are_bytes_equal(fixture.read_back_bytes(buffers[index]), models[index]));
}

}  // namespace ashlar::test
