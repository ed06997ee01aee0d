// The host time of whole `Defragmenter` steps among a million small buffers, on the zero-cost device.
#include "adapters/ashlar_adapter.hpp"
#include "cases/cases.hpp"
#include "device/frame_queue.hpp"
#include "scenarios/threads.hpp"
#include "trace/random.hpp"

namespace ashlar::bench {
namespace {

Metrics time_defragmenter_steps(const Suite& suite) {
    const ZeroCostDevice device;
    AshlarAdapter adapter(device, {.movable = true});
    trace::Random random(suite.settings.seed);
    std::vector<Allocation> buffers(1'000'000);
    for (Allocation& buffer : buffers)
        adapter.create(buffer, make_plain_buffer_info(random.log_uniform(256, 4 * kib)), trace::Intent::gpu);
    for (Allocation& buffer : buffers) {
        if (random.below(2) == 0) buffer.reset();
    }

    Defragmenter defragmenter = unwrap_result(Defragmenter::create(adapter.allocator));
    FrameQueue queue(device);
    std::vector<double> step_us;
    do {
        adapter.end_frame();
        VkCommandBuffer commands = queue.begin();
        const double ns = measure_wall_ns([&] {
            unwrap_result(defragmenter.step(commands, {.max_bytes = 16 * mib}, [](const Moved&) {}));
        });
        step_us.push_back(ns / 1000);
        queue.submit();
    } while (defragmenter.is_running());
    return {{"median_us", compute_quantile(step_us, 0.5)},
            {"worst_us", compute_quantile(step_us, 1)},
            {"steps", static_cast<double>(step_us.size())}};
}

}  // namespace

void register_defragmenter_step_cases(Suite& suite) {
    CaseRegistrar{suite, native_adapter_name}.add("defragmenter-step/16-mib-of-1000000", 3,
                                                  [&suite] { return time_defragmenter_steps(suite); });
}

}  // namespace ashlar::bench
