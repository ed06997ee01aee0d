#include "helpers.hpp"
#include "replay/replayer.hpp"

namespace ashlar::tools {
namespace {

using trace::Kind;
using trace::Op;

trace::Event make_allocate_event(Kind kind, trace::Intent intent, std::uint32_t slot, std::uint64_t size) {
    return {.op = Op::allocate, .kind = kind, .intent = intent, .slot = slot, .size = size, .alignment = 16};
}

trace::Event make_free_event(trace::Event event) {
    event.op = Op::free;
    return event;
}

void advance_frames(Replayer& replayer, int count) {
    for (int frame = 0; frame < count; ++frame) replayer.play({.op = Op::frame}, 0);
}

void flip_bit(const Resource& resource, std::uint64_t offset) {
    std::byte value{};
    REQUIRE_OK(resource.allocation.read(&value, 1, offset));
    value ^= std::byte{1};
    REQUIRE_OK(resource.allocation.write(&value, 1, offset));
}

/// Corrupts one of two resources without the replayer's knowledge.
void check_corruption_is_detected(const Device& device, Kind kind, trace::Intent intent) {
    constexpr std::uint64_t size = 5 * mib;  // Several batches of staging.
    const std::uint64_t offset = GENERATE_COPY(std::uint64_t{0}, size - 1);
    const bool is_freed = GENERATE(false, true);
    CAPTURE(kind, offset, is_freed);

    Replayer replayer(device, {.verify = true});
    const trace::Event victim = make_allocate_event(kind, intent, 0, size);
    replayer.play(victim, 7);
    replayer.play(make_allocate_event(kind, intent, 1, size), 8);
    advance_frames(replayer, 2);
    flip_bit(replayer.get_resource(0), offset);
    if (is_freed) replayer.play(make_free_event(victim), 9);

    const ReplayReport report = replayer.finish();
    CHECK(report.corruption == std::map<std::uint64_t, std::uint64_t>{{7, offset}});
    CHECK(report.verified_bytes == 2 * size);
    CHECK_FALSE(report.is_clean());
}

}  // namespace

TEST_CASE("Verification catches one corrupted byte in a buffer and in an image") {
    // Lavapipe's images can be mapped, and lie row by row.
    static const VulkanDevice device({.select = "lavapipe"});
    check_corruption_is_detected(device, GENERATE(Kind::buffer, Kind::image), trace::Intent::gpu);
}

TEST_CASE("Verification catches one corrupted byte in a buffer that it reads through staging") {
    check_corruption_is_detected(SimulatedDevice(load_small_bar_layout()), Kind::buffer,
                                 trace::Intent::dynamic);
}

TEST_CASE("Resources of every intent move, and are verified while they move") {
    const SimulatedDevice device(load_small_bar_layout());
    const auto intent = static_cast<trace::Intent>(GENERATE(range(0, 5)));
    const Kind kind = intent == trace::Intent::target ? Kind::image : Kind::buffer;
    CAPTURE(intent);
    constexpr std::uint32_t count = 64;
    constexpr std::uint64_t size = 128 * kib;

    Replayer replayer(device, {.verify = true, .defragment = true});
    for (std::uint32_t slot = 0; slot < count; ++slot)
        replayer.play(make_allocate_event(kind, intent, slot, size), slot);
    for (std::uint32_t slot = 0; slot < count; ++slot) {
        if (slot % 4 != 0) replayer.play(make_free_event(make_allocate_event(kind, intent, slot, size)), 0);
    }
    const auto is_any_moving = [&] {
        std::byte value{};
        for (std::uint32_t slot = 0; slot < count; slot += 4) {
            if (replayer.get_resource(slot).allocation.read(&value, 1).error() == Error::moving) return true;
        }
        return false;
    };
    for (int frame = 0; frame < 200 && !is_any_moving(); ++frame) advance_frames(replayer, 1);
    REQUIRE(is_any_moving());

    const ReplayReport report = replayer.finish();
    CHECK(report.moved_bytes > 0);
    CHECK(report.verified_bytes == count * size);
    CHECK(report.corruption.empty());
    CHECK(device.validation_errors() == no_messages);
}

TEST_CASE("Odd sizes and every kind are verified whole") {
    std::string text;
    std::uint64_t total = 0;
    int id = 0;
    for (const char* kind : {"buffer", "image", "linear-image"}) {
        for (const std::uint64_t size : {1U, 3U, 5U, 4097U, 2097151U, 2097153U}) {
            text += "a " + std::to_string(id++) + " " + kind + " " + std::to_string(size) + " 1 gpu\n";
            total += size;
        }
    }
    const VulkanDevice real({.select = "lavapipe", .validate = true});
    const SimulatedDevice simulated(load_small_bar_layout());
    for (const Device* device : std::initializer_list<const Device*>{&real, &simulated}) {
        const ReplayReport report = replay_text(*device, text, {.verify = true});
        check_clean(report);
        CHECK(report.verified_bytes >= total);
        CHECK(report.verified_bytes < total + total / 100);
    }
}

}  // namespace ashlar::tools
