// A simulated device, with wrappers for the Vulkan calls that its tests make.
#pragma once

#include "simulated/simulated_device.hpp"
#include "support/catch.hpp"

#include <cstring>
#include <numeric>

using namespace ashlar;
using namespace ashlar::tools;

using Bytes = std::vector<std::uint8_t>;
using Rules = std::vector<std::string>;

inline constexpr const char* layout_directory = ASHLAR_SOURCE_DIR "/data/devices";
inline constexpr VkBufferUsageFlags buffer_transfer_usage =
    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
inline constexpr VkImageUsageFlags image_transfer_usage =
    VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;

enum TestType : std::uint32_t { local_type, coherent_type, cached_type, lazy_type, protected_type, amd_type };

/// A discrete GPU with one type of each kind above.
inline DeviceLayout make_test_layout() {
    constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    return {.name = "test",
            .device_type = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
            .heaps = {{gib, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}, {100 * gib, 0}},
            .types = {{local, 0},
                      {VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, 1},
                      {VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, 1},
                      {local | VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT, 0},
                      {local | VK_MEMORY_PROPERTY_PROTECTED_BIT, 0},
                      {local | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD, 0}},
            .limits = {.buffer_image_granularity = 4096, .non_coherent_atom_size = 64}};
}

inline VkImageCreateInfo make_image_info(VkExtent3D extent, VkFormat format = VK_FORMAT_R8G8B8A8_UNORM,
                                         VkImageUsageFlags usage = image_transfer_usage) {
    return {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
            .imageType = extent.depth > 1 ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
            .format = format,
            .extent = extent,
            .mipLevels = 1,
            .arrayLayers = 1,
            .samples = VK_SAMPLE_COUNT_1_BIT,
            .usage = usage};
}

inline Bytes make_byte_sequence(std::size_t size) {
    Bytes bytes(size);
    for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<std::uint8_t>(i % 251 + 1);
    return bytes;
}

struct MappedBuffer {
    VkBuffer buffer;
    VkDeviceMemory memory;
    std::uint8_t* data;
    std::size_t size;

    Bytes get_bytes() const { return {data, data + size}; }
};

/// The destructor fails the test if a validation error was not consumed.
struct DeviceFixture {
    explicit DeviceFixture(const SimulatedOptions& options = {}, DeviceLayout layout = make_test_layout())
        : gpu(std::move(layout), options) {
        const VkCommandPoolCreateInfo pool_info{.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
        vk.vkCreateCommandPool(device, &pool_info, nullptr, &pool);
        const VkCommandBufferAllocateInfo allocate_info{.commandPool = pool, .commandBufferCount = 1};
        vk.vkAllocateCommandBuffers(device, &allocate_info, &commands);
        begin_recording();
    }
    ~DeviceFixture() {
        for (const std::string& error : gpu.validation_errors()) FAIL_CHECK(error);
    }

    /// The rules violated since the last call, without "VUID-".
    Rules take_violated_rules() {
        Rules rules = gpu.take_validation_errors();
        for (std::string& rule : rules)
            rule = rule.substr(0, rule.find(':')).substr(rule.starts_with("VUID-") ? 5 : 0);
        return rules;
    }

    VkResult try_allocate(VkDeviceMemory& memory, std::uint32_t type, VkDeviceSize size,
                          const void* next = nullptr) {
        const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, next, size, type};
        return vk.vkAllocateMemory(device, &info, nullptr, &memory);
    }
    VkDeviceMemory allocate(std::uint32_t type, VkDeviceSize size = mib, const void* next = nullptr) {
        VkDeviceMemory memory = VK_NULL_HANDLE;
        try_allocate(memory, type, size, next);
        return memory;
    }
    std::uint8_t* map(VkDeviceMemory memory, VkDeviceSize offset = 0, VkDeviceSize size = VK_WHOLE_SIZE) {
        void* data = nullptr;
        vk.vkMapMemory(device, memory, offset, size, 0, &data);
        return static_cast<std::uint8_t*>(data);
    }
    void flush(VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size) {
        const VkMappedMemoryRange range{.memory = memory, .offset = offset, .size = size};
        vk.vkFlushMappedMemoryRanges(device, 1, &range);
    }

    VkBuffer create_buffer(VkDeviceSize size, VkBufferUsageFlags usage = buffer_transfer_usage,
                           VkBufferCreateFlags flags = 0) {
        const VkBufferCreateInfo info{.flags = flags, .size = size, .usage = usage};
        VkBuffer handle = VK_NULL_HANDLE;
        vk.vkCreateBuffer(device, &info, nullptr, &handle);
        return handle;
    }
    VkImage create_image(const VkImageCreateInfo& info) {
        VkImage handle = VK_NULL_HANDLE;
        vk.vkCreateImage(device, &info, nullptr, &handle);
        return handle;
    }
    VkMemoryRequirements get_image_requirements(VkImage handle) {
        VkMemoryRequirements requirements{};
        vk.vkGetImageMemoryRequirements(device, handle, &requirements);
        return requirements;
    }
    VkBuffer bind_buffer(VkBuffer handle, VkDeviceMemory memory, VkDeviceSize offset = 0) {
        vk.vkBindBufferMemory(device, handle, memory, offset);
        return handle;
    }
    VkImage bind_image(VkImage handle, VkDeviceMemory memory, VkDeviceSize offset = 0) {
        vk.vkBindImageMemory(device, handle, memory, offset);
        return handle;
    }
    MappedBuffer create_mapped_buffer(const Bytes& contents, std::uint32_t type = coherent_type) {
        VkDeviceMemory memory = allocate(type);
        const MappedBuffer result{bind_buffer(create_buffer(contents.size()), memory), memory, map(memory),
                                  contents.size()};
        std::memcpy(result.data, contents.data(), contents.size());
        return result;
    }

    void copy_buffer(VkBuffer from, VkBuffer to, VkBufferCopy region) {
        vk.vkCmdCopyBuffer(commands, from, to, 1, &region);
    }
    void record_barrier(VkAccessFlags source_access = VK_ACCESS_TRANSFER_WRITE_BIT) {
        const VkMemoryBarrier all{.srcAccessMask = source_access};
        vk.vkCmdPipelineBarrier(commands, transfer, transfer, 0, 1, &all, 0, nullptr, 0, nullptr);
    }
    void transition_layout(VkImage handle, VkImageLayout from, VkImageLayout to,
                           VkImageSubresourceRange range = {VK_IMAGE_ASPECT_COLOR_BIT, 0, ~0U, 0, ~0U}) {
        const VkImageMemoryBarrier barrier{.srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                           .oldLayout = from,
                                           .newLayout = to,
                                           .image = handle,
                                           .subresourceRange = range};
        vk.vkCmdPipelineBarrier(commands, transfer, transfer, 0, 0, nullptr, 0, nullptr, 1, &barrier);
    }

    void begin_recording() {
        const VkCommandBufferBeginInfo info{};
        vk.vkBeginCommandBuffer(commands, &info);
    }
    void submit(VkFence fence = VK_NULL_HANDLE) {
        vk.vkEndCommandBuffer(commands);
        const VkSubmitInfo batch{.commandBufferCount = 1, .pCommandBuffers = &commands};
        vk.vkQueueSubmit(gpu.queue, 1, &batch, fence);
    }
    /// Executes the recorded commands, and starts recording again.
    void submit_and_wait() {
        submit();
        vk.vkQueueWaitIdle(gpu.queue);
        begin_recording();
    }

    static constexpr VkPipelineStageFlags transfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
    SimulatedDevice gpu;
    const VolkDeviceTable& vk = gpu.vk;
    VkDevice device = gpu.device;
    VkCommandPool pool = VK_NULL_HANDLE;
    VkCommandBuffer commands = VK_NULL_HANDLE;
};

/// Checks that the statement reports exactly one validation error, for `rule`.
#define CHECK_VALIDATION_ERROR(rule, ...)              \
    do {                                               \
        __VA_ARGS__;                                   \
        CHECK(take_violated_rules() == Rules{(rule)}); \
    } while (false)
