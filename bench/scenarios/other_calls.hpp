// The calls other than allocation and free, with 100 and 10,000 live buffers. cases/ lists them for each
// adapter.
#pragma once

#include "adapters/trace_player.hpp"
#include "harness/instructions.hpp"
#include "harness/timing.hpp"

#include <benchmark/benchmark.h>

#include <array>

namespace ashlar::bench {

/// The data of one read or write. It fits in every buffer.
using Payload = std::array<std::byte, 64>;
inline constexpr Payload payload{};
inline constexpr VkMemoryRequirements sparse_page{64 << 10, 64 << 10, all_memory_types};
inline constexpr std::size_t page_count = 16;

/// The memory of the live buffers. The first two kinds are mapped.
enum class MemoryKind : std::uint8_t { coherent, incoherent, pool };

inline ZeroCostOptions make_device_options(MemoryKind memory_kind) {
    ZeroCostOptions options{.back_mapped_memory = true};
    if (memory_kind != MemoryKind::incoherent) return options;
    for (VkMemoryType& type : options.profile.memory.emplace(ZeroCostDevice().memory).memoryTypes) {
        if (type.propertyFlags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
            type.propertyFlags &= ~VkMemoryPropertyFlags{VK_MEMORY_PROPERTY_HOST_COHERENT_BIT};
    }
    return options;
}

template <class Adapter>
struct LiveBuffers : ResourceCalls<Adapter> {
    LiveBuffers(Suite& suite, std::size_t count, MemoryKind memory_kind)
        : ResourceCalls<Adapter>(
              {.pool = memory_kind == MemoryKind::pool ? PoolKind::general : PoolKind::none},
              make_device_options(memory_kind)),
          buffers(count) {
        constexpr std::array intents{trace::Intent::upload, trace::Intent::readback, trace::Intent::gpu};
        const Trace& trace = suite.get_trace("small-20000");
        for (std::size_t index = 0; index < count; ++index) {
            Event event = trace.events[index];
            event.intent = intents[static_cast<std::size_t>(memory_kind)];
            this->allocate(buffers[index], event);
        }
    }
    LiveBuffers(const LiveBuffers&) = delete;
    LiveBuffers& operator=(const LiveBuffers&) = delete;
    ~LiveBuffers() {
        for (auto& buffer : buffers) this->adapter.destroy_buffer(buffer);
    }

    typename Adapter::Resource& get_next_buffer() {
        if (++next_index == buffers.size()) next_index = 0;
        return buffers[next_index];
    }

    std::vector<typename Adapter::Resource> buffers;
    std::size_t next_index = 0;
};

/// Makes a call `times` times.
using Repeat = std::function<void(int times)>;

/// Measures the mean of a batch, then percentiles of single calls, each including one clock read. Those come
/// from the series with the lowest maximum, to exclude interrupts.
inline Metrics time_calls(const Repeat& repeat) {
    const double mean = measure_ns_per_repeat(repeat);
    std::array<std::vector<double>, 5> series;
    for (std::vector<double>& samples : series) {
        samples.resize(static_cast<std::size_t>(std::clamp(1e6 / mean, 2.0, 1000.0)));
        for (double& sample : samples) sample = measure_wall_ns([&] { repeat(1); });
    }
    const auto worst = [](const std::vector<double>& samples) { return std::ranges::max(samples); };
    Metrics metrics = compute_percentiles("", std::ranges::min(series, {}, worst), "_ns");
    metrics["call_ns"] = mean;
    return metrics;
}

inline void add_call(const CaseRegistrar& registrar, const std::string& name,
                     const std::function<Repeat()>& prepare) {
    registrar.suite.add("call/" + name, 15, {registrar.adapter_name, [prepare]() -> Round {
                                                 return [repeat = prepare()] { return time_calls(repeat); };
                                             }});
    add_instruction_variant(registrar, "call/" + name, "call_instructions", [prepare]() -> CountedWork {
        const Repeat repeat = prepare();
        repeat(1);
        return [repeat] {
            repeat(100);
            return 100.0;
        };
    });
}

template <class Adapter>
struct OtherCalls {
    const CaseRegistrar& registrar;

    /// `call` gets the adapter, and each live buffer in turn.
    template <class Call>
    void add(const std::string& name, Call call, MemoryKind memory_kind = MemoryKind::coherent) const {
        for (const std::size_t count : {100U, 10'000U}) {
            add_call(
                registrar, name + '/' + std::to_string(count), [=, &suite = registrar.suite]() -> Repeat {
                    return [call, live = std::make_shared<LiveBuffers<Adapter>>(suite, count, memory_kind)](
                               int times) {
                        for (; times > 0; --times) call(live->adapter, live->get_next_buffer());
                    };
                });
        }
    }

    /// A flush or an invalidation, where it has nothing to do and where it calls the driver.
    template <class Call>
    void add_cache_control(const std::string& name, Call call) const {
        add(name + "-coherent", call);
        add(name + "-incoherent", call, MemoryKind::incoherent);
    }

    /// A call that needs no allocator. It gets a device.
    template <class Call>
    void add_without_allocator(const std::string& name, Call call) const {
        add_call(registrar, name, [call]() -> Repeat {
            return [call, device = std::make_shared<const ZeroCostDevice>()](int times) {
                for (; times > 0; --times) call(*device);
            };
        });
    }

    /// The calls that all adapters implement under the same name.
    void add_common() const {
        add("end-frame", [](Adapter& adapter, auto&) { adapter.end_frame(); });
        add_without_allocator("create-and-destroy-allocator",
                              [](const Device& device) { const Adapter adapter(device); });
    }
};

}  // namespace ashlar::bench
