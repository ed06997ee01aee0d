// The stalls while 1 GiB of buffers is created on a real driver.
#pragma once

#include "scenarios/threads.hpp"
#include "trace/random.hpp"

namespace ashlar::bench {

inline constexpr std::uint64_t load_bytes = 1 << 30;

/// `before` gets the bytes loaded so far, ahead of each call and outside its timing.
template <class Adapter, class Before>
Metrics time_loading(Adapter& adapter, trace::Intent intent, std::uint64_t seed, Before before) {
    trace::Random random(seed);
    std::vector<typename Adapter::Resource> buffers;
    std::vector<double> calls;
    for (std::uint64_t loaded = 0; loaded < load_bytes;) {
        const VkBufferCreateInfo info = make_plain_buffer_info(random.log_uniform(1024, 4'000'000));
        auto& buffer = buffers.emplace_back();
        before(loaded);
        calls.push_back(measure_wall_ns([&] { adapter.create(buffer, info, intent); }) / 1000);
        loaded += info.size;
    }
    for (auto& buffer : buffers) adapter.destroy_buffer(buffer);
    return compute_percentiles("", calls, "_us");
}

/// Another thread reserves as fast as it can, and the loader stays a margin behind it, as one that reads
/// files would.
template <class Adapter>
Metrics time_loading_behind_reserve(Adapter& adapter, trace::Intent intent, std::uint64_t seed) {
    constexpr std::uint64_t step = 64 << 20;
    constexpr std::uint64_t margin = 2 * step;
    std::atomic<std::uint64_t> reserved = 0;
    std::future<void> reserver = std::async(std::launch::async, [&] {
        for (; reserved < load_bytes + margin; reserved += step) adapter.reserve(step, intent);
    });
    Metrics metrics = time_loading(adapter, intent, seed, [&](std::uint64_t loaded) {
        while (reserved < loaded + margin &&
               reserver.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
            std::this_thread::yield();
    });
    reserver.get();
    return metrics;
}

template <class Adapter>
void add_loading(const CaseRegistrar& registrar) {
    Suite& suite = registrar.suite;
    for (const trace::Intent intent : {trace::Intent::gpu, trace::Intent::upload}) {
        const std::string memory = intent == trace::Intent::gpu ? "device" : "host";
        registrar.add("real-load/on-demand/" + memory, 7, [&suite, intent] {
            Adapter adapter(suite.get_real_device());
            return time_loading(adapter, intent, suite.settings.seed, [](std::uint64_t) {});
        });
        if constexpr (requires(Adapter adapter) { adapter.reserve(1, trace::Intent::gpu); }) {
            registrar.add("real-load/reserved/" + memory, 7, [&suite, intent] {
                Adapter adapter(suite.get_real_device());
                return time_loading_behind_reserve(adapter, intent, suite.settings.seed);
            });
        }
    }
}

}  // namespace ashlar::bench
