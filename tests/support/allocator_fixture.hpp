// An Allocator on a simulated device, and factories for create infos.
#pragma once

#include <ashlar/ashlar.hpp>

#include "device/allocator_options.hpp"
#include "simulated/simulated_device.hpp"
#include "support/catch.hpp"
#include "support/unwrap_result.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <random>
#include <string>
#include <vector>

namespace ashlar::test {

inline constexpr VkMemoryPropertyFlags device_local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
inline constexpr VkMemoryPropertyFlags host_visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
inline constexpr VkMemoryPropertyFlags host_coherent = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
inline constexpr VkMemoryPropertyFlags host_cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
inline constexpr VkMemoryPropertyFlags mappable = host_visible | host_coherent;

inline std::vector<std::string> list_layout_names() {
    return tools::list_bundled_layouts(ASHLAR_SOURCE_DIR "/data/devices");
}
inline tools::DeviceLayout load_layout(const std::string& name) {
    return tools::find_layout(name, ASHLAR_SOURCE_DIR "/data/devices");
}

/// A discrete GPU with bufferImageGranularity 1024 and maxMemoryAllocationCount 4096.
struct SmallBar {
    static tools::DeviceLayout load_layout() { return test::load_layout("nvidia-gtx-1660-small-bar"); }
    enum Heap : std::uint32_t { device_heap, host_heap, bar_heap };
    enum Type : std::uint32_t { system_type, device_type, upload_type, cached_type, bar_type };
};

inline VkBufferCreateInfo make_buffer_info(std::uint64_t size, VkBufferUsageFlags usage = 0) {
    return {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
            .size = size,
            .usage = usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
}

inline VkImageCreateInfo make_image_info(std::uint32_t width, std::uint32_t height,
                                         VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT) {
    return {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
            .imageType = VK_IMAGE_TYPE_2D,
            .format = VK_FORMAT_R8G8B8A8_UNORM,
            .extent = {width, height, 1},
            .mipLevels = 1,
            .arrayLayers = 1,
            .samples = VK_SAMPLE_COUNT_1_BIT,
            .usage = usage};
}

inline VkImageCreateInfo make_transient_attachment_info() {
    VkImageCreateInfo info = make_image_info(
        1920, 1080, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT);
    info.samples = VK_SAMPLE_COUNT_4_BIT;
    return info;
}

inline VkMemoryRequirements make_requirements(std::uint64_t size, std::uint64_t alignment = 256) {
    return {size, alignment, UINT32_MAX};
}

inline std::uint64_t sample_log_uniform(std::mt19937_64& random, std::uint64_t min_value,
                                        std::uint64_t max_value) {
    const double exponent = static_cast<double>(random() >> 11) * 0x1p-53;
    return static_cast<std::uint64_t>(
        static_cast<double>(min_value) *
        std::pow(static_cast<double>(max_value) / static_cast<double>(min_value), exponent));
}

/// The destructor checks the allocator's invariants, and that there is no validation error or leak.
struct AllocatorFixture {
    using ConfigureOptions = std::function<void(AllocatorOptions&)>;

    explicit AllocatorFixture(tools::DeviceLayout layout = SmallBar::load_layout(),
                              const ConfigureOptions& configure = {},
                              const tools::SimulatedOptions& simulated = {})
        : device(std::move(layout), simulated) {
        AllocatorOptions options = tools::make_allocator_options(device);
        options.policy.time_source = frames_only;
        options.hooks.context = this;
        options.hooks.on_problem = [](void* self, const char* problem, const AllocationView& allocation) {
            static_cast<AllocatorFixture*>(self)->problems.push_back(
                std::format("{}: {}", problem, allocation.name() ? allocation.name() : ""));
        };
        if (configure) configure(options);
        allocator = unwrap_result(Allocator::create(options));
    }
    explicit AllocatorFixture(const ConfigureOptions& configure)
        : AllocatorFixture(SmallBar::load_layout(), configure) {}

    ~AllocatorFixture() {  // NOLINT(bugprone-exception-escape): CHECK records a failure, and doesn't throw
        if (allocator) CHECK(allocator.validate().error() == Error::none);
        allocator = {};
        CHECK(problems == no_messages);
        CHECK(device.validation_errors() == no_messages);
        CHECK(device.live() == tools::LiveObjects{});
    }

    Buffer create_buffer(std::uint64_t size, const AllocationOptions& options = {}) {
        return unwrap_result(allocator.create_buffer(make_buffer_info(size), options));
    }
    std::vector<Buffer> create_buffers(std::size_t count, std::uint64_t size,
                                       const AllocationOptions& options = {}) {
        std::vector<Buffer> buffers(count);
        for (Buffer& buffer : buffers) buffer = create_buffer(size, options);
        return buffers;
    }
    Image create_image(const VkImageCreateInfo& info, const AllocationOptions& options = {}) {
        return unwrap_result(allocator.create_image(info, options));
    }

    std::uint32_t get_heap_index(const AllocationView& allocation) const {
        return device.memory.memoryTypes[allocation.block().memory_type].heapIndex;
    }
    std::uint64_t get_driver_allocation_count() const { return device.call_count("vkAllocateMemory"); }

    tools::SimulatedDevice device;
    Allocator allocator;
    std::vector<std::string> problems;
};

inline bool has_memory_flags(const AllocationView& allocation, VkMemoryPropertyFlags flags) {
    return (allocation.memory_flags() & flags) == flags;
}

/// Erases each element with probability 1 / `period`.
template <class Owner>
void erase_random(std::vector<Owner>& owners, std::mt19937_64& random, std::uint64_t period = 2) {
    std::erase_if(owners, [&](const Owner&) { return random() % period == 0; });
}

}  // namespace ashlar::test
