#include "support/allocator_fixture.hpp"

namespace ashlar::test {
namespace {

void enable_all_checks(AllocatorOptions& options) { options.checks = Checks::all(); }

}  // namespace

TEST_CASE("Checks fills new memory with fresh_byte and freed memory with freed_byte") {
    AllocatorFixture fixture(enable_all_checks);
    const Buffer block_retainer = fixture.create_buffer(64, {.intent = Intent::upload});
    Buffer buffer = fixture.create_buffer(256, {.intent = Intent::upload});
    const std::byte* last = buffer.data() + 255;
    CHECK(*last == std::byte{Checks{}.fresh_byte});
    buffer.reset();
    CHECK(*last == std::byte{Checks{}.freed_byte});
}

TEST_CASE("a write past the end of an allocation is reported as margin_overwritten") {
    AllocatorFixture fixture(enable_all_checks);
    Buffer buffer = fixture.create_buffer(256, {.intent = Intent::upload, .name = "careless"});
    REQUIRE_OK(fixture.allocator.validate());
    buffer.data()[GENERATE(256, 256 + 63)] = std::byte{0};
    CHECK(fixture.allocator.validate().error() == Error::margin_overwritten);
    buffer.reset();
    CHECK(std::exchange(fixture.problems, {}) ==
          std::vector{std::string(describe(Error::margin_overwritten)) + ": careless"});
}

TEST_CASE("compaction and frees in random order cause no false margin_overwritten") {
    AllocatorFixture fixture(load_layout("intel-uhd-windows"), [](AllocatorOptions& options) {
        enable_all_checks(options);
        options.map_on_demand = true;
    });
    std::mt19937_64 random(19);
    std::vector<Buffer> buffers(1000);
    for (Buffer& buffer : buffers)
        buffer = fixture.create_buffer(sample_log_uniform(random, 1, 128 * kib), {.movable = true});
    erase_random(buffers, random);
    Compactor compactor = unwrap_result(Compactor::create(fixture.allocator));
    while (unwrap_result(compactor.begin_pass()).count != 0) unwrap_result(compactor.end_pass());
    CHECK(compactor.totals().moves > 0);
    REQUIRE_OK(fixture.allocator.validate());
    std::ranges::shuffle(buffers, random);
}

}  // namespace ashlar::test
