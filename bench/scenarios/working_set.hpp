// A compute pass over a working set, among buffers of twice a heap limit, on the real device.
#pragma once

#include "harness/timing.hpp"
#include "scenarios/sum_pass.hpp"
#include "trace/random.hpp"

#include <numeric>

namespace ashlar::bench {

inline constexpr std::uint64_t working_set_heap_limit = 512 * mib;

/// The heap of the first device-local memory type, and the memory types outside other device-local heaps.
/// Without the latter, a small BAR would add to the limit.
struct LimitedHeap {
    explicit LimitedHeap(const VkPhysicalDeviceMemoryProperties& memory) {
        std::optional<std::uint32_t> first_local_heap;
        for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
            const auto [flags, type_heap] = memory.memoryTypes[type];
            const bool is_local = (flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0;
            if (is_local && !first_local_heap) first_local_heap = type_heap;
            if (!is_local || type_heap == first_local_heap) memory_types |= 1U << type;
        }
        heap = first_local_heap.value_or(0);
    }

    std::uint32_t heap = 0;
    std::uint32_t memory_types = 0;
};

/// `Buffers` is constructed from the device and a `LimitedHeap`, and has `add(info)`, `get_handle(index)`,
/// `mark_used(index)`, `begin_frame(queue)` and `step(commands)`.
template <class Buffers>
Metrics measure_working_set(Suite& suite) {
    const Device& device = suite.get_real_device();
    if (device.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ||
        !SumPass::is_supported(device))
        return {};
    constexpr auto buffer_count =
        static_cast<std::uint32_t>(2 * working_set_heap_limit / SumPass::range_bytes);
    constexpr std::uint32_t used_count = buffer_count * 3 / 10;
    constexpr auto word_count = static_cast<std::uint32_t>(SumPass::range_bytes / 4);
    Buffers buffers(device, LimitedHeap(device.memory));
    SumPass pass(device);
    FrameQueue queue(device);
    for (std::uint32_t index = 0; index < buffer_count; ++index) {
        buffers.add({.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                     .size = SumPass::range_bytes,
                     .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                              VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT});
        device.vk.vkCmdFillBuffer(queue.begin(), buffers.get_handle(index), 0, VK_WHOLE_SIZE, index + 1);
    }
    queue.submit();
    std::vector<std::uint32_t> order(buffer_count);
    std::iota(order.begin(), order.end(), 0);
    trace::Random(suite.settings.seed).shuffle(order);

    std::vector<double> pass_us;
    double frame_us = 0;
    const auto run_frame = [&](std::size_t first) {
        std::vector<SumPass::Range> ranges;
        for (const std::uint32_t index : std::span(order).subspan(first, used_count)) {
            buffers.mark_used(index);
            const VkBufferDeviceAddressInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                                 .buffer = buffers.get_handle(index)};
            ranges.push_back(
                {device.vk.vkGetBufferDeviceAddress(device.device, &info), (index + 1) * word_count});
        }
        frame_us += pass_us.emplace_back(pass.run(queue, ranges));
        buffers.begin_frame(queue);
        frame_us += measure_gpu_us(device, queue, [&](VkCommandBuffer commands) { buffers.step(commands); });
    };

    constexpr std::size_t frame_count = 24;
    for (std::size_t frame = 0; frame < frame_count; ++frame) run_frame(0);
    pass_us.clear();
    for (std::size_t frame = 0; frame < 9; ++frame) run_frame(0);
    const double median_pass_us = compute_quantile(pass_us, 0.5);
    frame_us = 0;
    for (std::size_t frame = 0; frame < frame_count; ++frame) run_frame(1 + frame / 4);
    return {{"pass_gpu_us", median_pass_us}, {"sliding_frame_gpu_us", frame_us / frame_count}};
}

}  // namespace ashlar::bench
