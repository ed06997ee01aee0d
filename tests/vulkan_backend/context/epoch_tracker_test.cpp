#include "support/allocator_fixture.hpp"

#include <map>

namespace ashlar::test {
namespace {

AllocatorFixture::ConfigureOptions defer_on_timelines(std::uint32_t timelines = 1) {
    return [=](AllocatorOptions& options) {
        options.destruction = Destruction::deferred;
        options.timelines = timelines;
    };
}

}  // namespace

TEST_CASE("deferred destruction waits for the resource's frame, including before the first advance") {
    AllocatorFixture fixture(defer_on_timelines());
    fixture.create_buffer(64);
    unwrap_result(fixture.allocator.advance(1, 0));
    unwrap_result(fixture.allocator.advance(2, 0));
    fixture.create_image(make_image_info(8, 8));
    CHECK(fixture.device.live().buffers == 1);
    unwrap_result(fixture.allocator.advance(3, 1));
    CHECK((fixture.device.live().buffers == 0 && fixture.device.live().images == 1));
    unwrap_result(fixture.allocator.advance(4, 2));
    CHECK(fixture.allocator.usage().allocations == 0);

    fixture.create_buffer(64);
    fixture.allocator.drain();
    CHECK(fixture.device.live().buffers == 0);
}

TEST_CASE("deferred destruction waits for a timeline that has not advanced, but not for an idle one") {
    AllocatorFixture fixture(defer_on_timelines(2));
    fixture.create_buffer(64);
    unwrap_result(fixture.allocator.advance(1, 0));
    unwrap_result(fixture.allocator.advance(5, 4));
    CHECK(fixture.device.live().buffers == 1);
    unwrap_result(fixture.allocator.advance_timeline(1, 0, 0));
    CHECK(fixture.device.live().buffers == 0);
}

TEST_CASE("advance with invalid frame numbers returns an error and changes no state") {
    AllocatorFixture fixture(defer_on_timelines());
    unwrap_result(fixture.allocator.advance(10, 8));
    fixture.create_buffer(64);
    CHECK(fixture.allocator.advance(9, 8).error() == Error::clock_backwards);
    CHECK(fixture.allocator.advance(11, 7).error() == Error::clock_backwards);
    CHECK(fixture.allocator.advance(11, 12).error() == Error::clock_ahead);
    CHECK(fixture.allocator.advance(0, 0).error() == Error::bad_timeline);
    CHECK(fixture.allocator.advance_timeline(1, 11, 10).error() == Error::bad_timeline);
    unwrap_result(fixture.allocator.advance(10, 9));
    CHECK(fixture.device.live().buffers == 1);
}

TEST_CASE("random advances on three timelines destroy every allocation, and none prematurely") {
    using FrameNumbers = std::array<std::uint64_t, 3>;
    struct Model {
        FrameNumbers completed{};
        std::map<std::uint64_t, FrameNumbers> required_frames;  // keyed by the size of the freed allocation
        int premature_free_count = 0;
    } model;
    AllocatorFixture fixture([&](AllocatorOptions& options) {
        defer_on_timelines(3)(options);
        options.hooks = {
            .context = &model, .on_free = [](void* context, const AllocationView& freed) {
                auto& self = *static_cast<Model*>(context);
                const FrameNumbers required_frames = self.required_frames.extract(freed.size()).mapped();
                for (std::size_t timeline = 0; timeline < 3; ++timeline)
                    self.premature_free_count += required_frames[timeline] > self.completed[timeline];
            }};
    });
    std::mt19937_64 random(5);
    FrameNumbers recording{1, 1, 1};
    const auto report_progress = [&](std::uint32_t timeline) {
        unwrap_result(
            fixture.allocator.advance_timeline(timeline, recording[timeline], model.completed[timeline]));
    };
    for (std::uint32_t timeline = 0; timeline < 3; ++timeline) report_progress(timeline);

    for (std::uint64_t step = 1; step <= 3000; ++step) {
        model.required_frames[step] = recording;
        unwrap_result(fixture.allocator.allocate(make_requirements(step)));
        const auto timeline = static_cast<std::uint32_t>(random() % 3);
        const bool is_stalled = step / 200 % 2 == 1;  // long enough to exhaust the epoch tracker's batches
        if (!is_stalled)
            model.completed[timeline] += random() % (recording[timeline] - model.completed[timeline] + 1);
        recording[timeline] += 1 + random() % 3;
        report_progress(timeline);
    }
    CHECK(model.required_frames.size() < 50);
    model.completed = recording;
    for (std::uint32_t timeline = 0; timeline < 3; ++timeline) report_progress(timeline);
    CHECK(model.required_frames.empty());
    CHECK(model.premature_free_count == 0);
}

}  // namespace ashlar::test
