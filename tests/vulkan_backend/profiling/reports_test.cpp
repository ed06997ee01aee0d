#include "support/counting_host.hpp"
#include "vulkan_backend/profiling/event_model.hpp"
#include "vulkan_backend/profiling/helpers.hpp"

#include <unistd.h>

#include <cstdio>

namespace ashlar::test {
namespace {

TEST_CASE("the leak report names the file and line of each planted leak, largest group first") {
    AllocatorFixture fixture(enable_origins);
    Allocator& allocator = fixture.allocator;
    CHECK(std::string(unwrap_result(format_leak_report(allocator)).get()).empty());
    const Tag meshes = unwrap_result(allocator.create_tag("meshes"));
    SlicePool pool = unwrap_result(SlicePool::create(allocator));

    unwrap_result(allocator.advance(17, 0));
    const Slice slice = unwrap_result(pool.allocate(1234, 1, meshes));
    const std::string slice_origin = format_previous_line();
    const Buffer single = *allocator.create_buffer(make_buffer_info(4 * kib), {.name = "two\nlines"});
    const std::string single_origin = format_previous_line();
    std::array<Allocation, 2> pages;
    const TagScope scope(meshes);
    unwrap_result(allocator.advance(18, 0));
    unwrap_result(allocator.allocate_pages(make_requirements(3 * kib), {}, pages.data(), pages.size()));
    const std::string pages_origin = format_previous_line();
    fixture.create_buffer(mib);

    CHECK(unwrap_result(format_leak_report(allocator)).get() ==
          std::format("11474 bytes in 3 allocations and 1 slice\n"
                      "  6144 bytes in 2 allocations, tag meshes, at {}\n"
                      "    unnamed allocation of 3072 bytes, frame 18\n"
                      "    unnamed allocation of 3072 bytes, frame 18\n"
                      "  4096 bytes in 1 allocation, at {}\n"
                      "    two?lines of 4096 bytes, frame 17\n"
                      "  1234 bytes in 1 slice, tag meshes, at {}\n"
                      "    slice of 1234 bytes at offset 0, frame 17\n",
                      pages_origin, single_origin, slice_origin));
}

std::string capture_stderr(const std::function<void()>& action) {
    std::FILE* file = std::tmpfile();
    REQUIRE(file);
    const int saved_descriptor = dup(STDERR_FILENO);
    dup2(fileno(file), STDERR_FILENO);
    action();
    dup2(saved_descriptor, STDERR_FILENO);
    close(saved_descriptor);
    std::string text(4 * kib, '\0');
    REQUIRE(std::fseek(file, 0, SEEK_SET) == 0);
    text.resize(std::fread(text.data(), 1, text.size(), file));
    std::fclose(file);
    return text;
}

TEST_CASE("without on_problem, the shutdown prints the leak report, or a line per leak without host memory") {
    CountingHost host;
    const auto configure = [&](AllocatorOptions& options) {
        options.hooks = {};
        options.host_memory = host.get_host_memory();
        options.record_origins = true;
    };
    AllocatorFixture fixture(configure);
    const Buffer leaked = *fixture.allocator.create_buffer(make_buffer_info(kib), {.name = "rock"});
    const std::string origin = format_previous_line();
    std::string expected = "ashlar: leaked 1024 bytes in 1 allocation\n  1024 bytes in 1 allocation, at " +
                           origin + "\n    rock of 1024 bytes, frame 0\n";
    if (GENERATE(false, true)) {
        host.fail_after(0);
        expected = "ashlar: leaked: rock (1024 bytes)\n";
    }
    CHECK(capture_stderr([&] { fixture.allocator = {}; }) == expected);
    CHECK(capture_stderr([&] { AllocatorFixture{configure}.create_buffer(kib); }).empty());
}

TEST_CASE("on_problem receives each leaked slice with its tag and origin, before its buffer") {
    AllocatorFixture fixture(enable_origins);
    SlicePool pool = unwrap_result(SlicePool::create(fixture.allocator));
    const Tag meshes = unwrap_result(fixture.allocator.create_tag("meshes"));
    const Slice slice = unwrap_result(pool.allocate(1234, 1, meshes));
    const std::string origin = format_previous_line();
    fixture.allocator = {};
    CHECK(std::exchange(fixture.problems, {}) ==
          std::vector<std::string>{
              "leaked slice of 1234 bytes at offset 0, tag meshes, at " + origin + ", frame 0: slices",
              "leaked: slices"});
}

TEST_CASE("an origin is the innermost OriginScope's location, else the call site, and is a copy") {
    AllocatorFixture fixture(enable_origins);
    std::string file = "level.lua";
    Image scoped;
    {
        const OriginScope outer_scope;
        const OriginScope inner_scope({file.c_str(), 7});
        scoped = fixture.create_image(make_image_info(16, 16));
    }
    file = "overwritten";
    CHECK(std::format("{}:{}", scoped.get_origin()->file, scoped.get_origin()->line) == "level.lua:7");

    const Image direct = *fixture.allocator.create_image(make_image_info(16, 16), {.movable = true});
    const std::string expected = format_previous_line();
    CHECK(std::format("{}:{}", direct.get_origin()->file, direct.get_origin()->line) == expected);
    CHECK(AllocatorFixture().create_buffer(kib).get_origin() == nullptr);
}

TEST_CASE("the out-of-memory report lists the budgets, the largest tags and the largest allocations") {
    AllocatorFixture fixture(
        [](AllocatorOptions& options) { options.policy.heap_limits = {64 * mib, 0, 0}; });
    const auto create_tagged_buffer = [&](std::uint64_t size, const char* name, const char* tag_name) {
        return fixture.create_buffer(size, {.dedicated = Dedicated::always,
                                            .name = name,
                                            .tag = unwrap_result(fixture.allocator.create_tag(tag_name))});
    };
    const std::array buffers{create_tagged_buffer(mib, "font", "interface"),
                             create_tagged_buffer(8 * mib, "rock", "textures"),
                             create_tagged_buffer(10 * mib, "terrain", "meshes"),
                             create_tagged_buffer(4 * mib, "sky", "textures")};
    buffers[1].get_tag().set_soft_budget({.bytes = 16 * mib});
    REQUIRE(fixture.allocator.create_buffer(make_buffer_info(60 * mib)).error() ==
            Error::out_of_device_memory);

    const std::string report = unwrap_result(format_out_of_memory_report(fixture.allocator, 2)).get();
    CAPTURE(report);
    CHECK(report.starts_with(
        std::format("Heaps, in bytes:\n  heap 0, device-local: budget {0}, process usage {1}, "
                    "committed {1}, live {1} in 4 allocations\n  heap 1: ",
                    fixture.allocator.budget(0).budget, 23 * mib)));
    CHECK(
        report.ends_with("Largest tags, in bytes:\n"
                         "  textures: live 12582912 in 2 allocations, peak 12582912, soft budget 16777216\n"
                         "  meshes: live 10485760 in 1 allocation, peak 10485760\n"
                         "Largest allocations:\n"
                         "  terrain of 10485760 bytes in heap 0, tag meshes\n"
                         "  rock of 8388608 bytes in heap 0, tag textures\n"));
}

Status use_labels_and_reports(Allocator& allocator) {
    const Result<Tag> tag = allocator.create_tag("meshes");
    ASHLAR_TRY(tag);
    const TagScope scope(*tag);
    const Result<Buffer> buffer = allocator.create_buffer(make_buffer_info(kib), {.name = "rock"});
    ASHLAR_TRY(buffer);
    ASHLAR_TRY(allocator.create_buffer_alias(*buffer, make_buffer_info(kib)));
    Result<SlicePool> pool = SlicePool::create(allocator);
    ASHLAR_TRY(pool);
    const Result<Slice> slice = pool->allocate(100);
    ASHLAR_TRY(slice);
    ASHLAR_TRY(json_dump(allocator));
    ASHLAR_TRY(format_leak_report(allocator));
    return format_out_of_memory_report(allocator).get_failure();
}

TEST_CASE("a failure of any host allocation is reported, and leaves the events and counters consistent") {
    for (std::size_t success_count = 0;; ++success_count) {
        CountingHost host;
        EventModel model;
        {
            AllocatorFixture fixture([&](AllocatorOptions& options) {
                options.host_memory = host.get_host_memory();
                options.listeners = {model.get_listener()};
                options.record_origins = true;
            });
            host.fail_after(success_count);
            const Error error = use_labels_and_reports(fixture.allocator).error();
            REQUIRE((error == Error::none || (error == Error::out_of_host_memory && host.has_failed())));
            fixture.allocator.for_each_tag([](Tag tag) { REQUIRE(tag.get_usage().live_bytes == 0); });
            if (!host.has_failed()) return host.stop_failing();
        }
        REQUIRE(model.errors == no_messages);
        REQUIRE(model.objects.empty());
        REQUIRE(host.get_live_bytes() == 0);
    }
}

}  // namespace
}  // namespace ashlar::test
