// Small writes that are recorded with vkCmdUpdateBuffer.
#include "support/frame_fixture.hpp"

namespace ashlar::test {
namespace {

/// A buffer, and its expected contents.
struct ModelledBuffer {
    ModelledBuffer(Allocator& allocator, FrameLoop& frame_loop, std::size_t size = 64 * kib)
        : loop(frame_loop),
          buffer(unwrap_result(allocator.create_buffer(make_buffer_info(size)))),
          expected(make_random_bytes(size)) {
        unwrap_result(loop.uploader.initialize(buffer, expected));
        loop.finish();
    }

    void write(std::size_t offset, std::size_t size) {
        const Bytes data = make_random_bytes(size, ++seed);
        std::ranges::copy(data, &expected[offset]);
        unwrap_result(loop.uploader.write(buffer, data.data(), size, {.offset = offset}));
    }
    bool has_expected_contents() { return loop.read_back_bytes(buffer) == expected; }

    FrameLoop& loop;
    Buffer buffer;
    Bytes expected;
    std::uint64_t seed = 1;
};

void check_random_aligned_writes(Allocator& allocator, FrameLoop& loop) {
    ModelledBuffer target(allocator, loop);
    std::mt19937_64 random(1);
    for (int frame = 0; frame < 20; ++frame) {
        for (int count = 0; count < 100; ++count)
            target.write(64 * (random() % 1000), 64 * (1 + random() % 4));
        REQUIRE(target.has_expected_contents());
    }
}

}  // namespace

TEST_CASE("a write uses vkCmdUpdateBuffer if it is aligned to 4 bytes and has at most 4 KiB") {
    const auto [offset, size, update_count] = GENERATE(table<std::size_t, std::size_t, std::uint64_t>(
        {{0, 4, 1}, {1028, 1024, 1}, {4, 4096, 1}, {4, 4100, 0}, {2, 1024, 0}, {4, 1022, 0}}));
    FrameFixture fixture;
    ModelledBuffer target(fixture.allocator, fixture);
    const std::uint64_t command_count = fixture.get_copy_count();
    target.write(offset, size);
    fixture.record();
    CHECK(fixture.device.call_count("vkCmdUpdateBuffer") == update_count);
    CHECK(fixture.get_copy_count() == command_count + 1);
    CHECK(target.has_expected_contents());
}

TEST_CASE("a small write that is extended or trimmed by a later write is copied from staging memory") {
    const auto [offset, size, update_count] = GENERATE(table<std::size_t, std::size_t, std::uint64_t>(
        {{2048, 1024, 0}, {1500, 7, 0}, {1000, 101, 0}, {2000, 101, 0}, {1000, 2001, 0}, {2049, 7, 1}}));
    FrameFixture fixture;
    ModelledBuffer target(fixture.allocator, fixture);
    target.write(1024, 1024);
    target.write(offset, size);
    fixture.uploader.trim();
    CHECK(target.has_expected_contents());
    CHECK(fixture.device.call_count("vkCmdUpdateBuffer") == update_count);
}

TEST_CASE("record passes at most 16 MiB to vkCmdUpdateBuffer") {
    FrameFixture fixture;
    constexpr std::size_t write_count = 4200;
    constexpr std::size_t stride = 4 * kib + 4;
    ModelledBuffer target(fixture.allocator, fixture, write_count * stride);
    for (std::size_t index = 0; index < write_count; ++index) target.write(index * stride, 4 * kib);
    CHECK(target.has_expected_contents());
    CHECK(fixture.device.call_count("vkCmdUpdateBuffer") == 4096);
}

TEST_CASE("small writes are copied if the function table lacks vkCmdUpdateBuffer") {
    static PFN_vkGetDeviceProcAddr find_function = nullptr;
    FrameFixture fixture(discrete_gpu, {}, [](AllocatorOptions& options) {
        find_function = reinterpret_cast<PFN_vkGetDeviceProcAddr>(
            options.get_instance_proc_addr(options.instance, "vkGetDeviceProcAddr"));
        options.functions.vkGetDeviceProcAddr = [](VkDevice device, const char* name) {
            return std::string_view(name) == "vkCmdUpdateBuffer" ? nullptr : find_function(device, name);
        };
    });
    check_random_aligned_writes(fixture.allocator, fixture);
    CHECK(fixture.device.call_count("vkCmdUpdateBuffer") == 0);
}

TEST_CASE("overlapping updates and copies apply in call order") {
    FrameFixture fixture(discrete_gpu, {.first_stage_size = 4 * kib});
    check_random_aligned_writes(fixture.allocator, fixture);
    CHECK(fixture.device.call_count("vkCmdUpdateBuffer") > 1000);
}

TEST_CASE("overlapping updates and copies apply in call order on a real driver") {
    run_on_real_driver([](const tools::Device& device, Allocator& allocator) {
        FrameLoop loop(device, allocator, {.always_stage = true});
        check_random_aligned_writes(allocator, loop);
    });
}

}  // namespace ashlar::test
