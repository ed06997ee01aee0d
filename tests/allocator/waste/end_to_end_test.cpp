#include "harness/end_to_end.hpp"

#include "support/catch.hpp"

#include <cmath>
#include <utility>

namespace ashlar::bench {
namespace {

constexpr std::uint32_t device_memory_type = 1;

/// Allocates one memory object for each resource, so that the metrics follow from the trace alone.
class DedicatedAdapter {
public:
    using Resource = VkDeviceMemory;

    DedicatedAdapter(const Device& device, const AdapterOptions&) : device_(device) {}

    /// Twice the size, so that the waste equals the live bytes.
    void create(Resource& memory, const VkBufferCreateInfo& info, trace::Intent) const {
        const VkMemoryAllocateInfo allocate_info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                                 .allocationSize = 2 * info.size,
                                                 .memoryTypeIndex = device_memory_type};
        REQUIRE(device_.vk.vkAllocateMemory(device_.device, &allocate_info, nullptr, &memory) == VK_SUCCESS);
    }
    static void create(Resource&, const VkImageCreateInfo&, trace::Intent) { FAIL("the trace has no image"); }
    void destroy_buffer(Resource& memory) const {
        device_.vk.vkFreeMemory(device_.device, std::exchange(memory, Resource{}), nullptr);
    }
    void destroy_image(Resource& memory) const { destroy_buffer(memory); }
    static void end_frame() {}

private:
    const Device& device_;
};

}  // namespace

TEST_CASE("the end-to-end metrics cover each frame and the trailing events, but not the teardown") {
    constexpr std::uint64_t mib = 1 << 20;
    trace::LiveSlots slots;
    const Event small = slots.allocate({.size = mib, .alignment = 4});
    const Event large = slots.allocate({.size = 1024 * mib, .alignment = 4});
    const Trace trace{{small, {}, large, slots.free(large.slot), {}, slots.free(small.slot), small}, 2};

    const ZeroCostDevice device;
    const Metrics metrics = measure_end_to_end<DedicatedAdapter>(trace, device, TimeSource::cost_model);

    const auto [allocate, free] = get_memory_cost(true);
    const double large_us = allocate.compute_microseconds(2048 * mib) + free.compute_microseconds(2048 * mib);
    const double small_us = 2 * allocate.compute_microseconds(2 * mib) + free.compute_microseconds(2 * mib);
    const auto check_time = [&](const char* metric, double expected_microseconds) {
        INFO(metric);
        CHECK(std::abs(metrics.at(metric) * 1000 - expected_microseconds) < 1e-6);
    };
    check_time("driver_ms", small_us + large_us);
    check_time("total_ms", small_us + large_us + 3 * buffer_microseconds);
    check_time("worst_frame_ms", large_us + buffer_microseconds);
    CHECK(metrics.at("slow_frames") == 1);
    CHECK(metrics.at("device_allocations") == 3);
    CHECK(metrics.at("mean_waste_mib") == 1);
    CHECK(metrics.at("peak_waste_mib") == 1025);
    CHECK(metrics.at("peak_committed_mib") == 2050);
    CHECK(device.get_counters().live_objects() == 0);
}

}  // namespace ashlar::bench
