#include "device/zero_cost_device.hpp"

#include "device/frame_queue.hpp"
#include "support/catch.hpp"

#include <random>
#include <thread>

using namespace ashlar::tools;

namespace {

constexpr VkDeviceSize mebibyte = 1 << 20;

VkResult allocate_memory_object(const Device& gpu, std::uint32_t type, VkDeviceSize size,
                                VkDeviceMemory& memory) {
    const VkMemoryAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = size, .memoryTypeIndex = type};
    return gpu.vk.vkAllocateMemory(gpu.device, &info, nullptr, &memory);
}

}  // namespace

TEST_CASE("The zero-cost device reports exactly the size and alignment requested") {
    const ZeroCostDevice gpu;
    std::mt19937_64 random(1);
    for (unsigned round = 0; round < 500; ++round) {
        const VkDeviceSize size = round < 56 ? VkDeviceSize{1} << round : 1 + (random() >> (9 + round % 55));
        const VkDeviceSize alignment = VkDeviceSize{1} << round % 64;
        const auto expect = [&](const VkMemoryRequirements& requirements) {
            REQUIRE(requirements.size == size);
            REQUIRE(requirements.alignment == alignment);
        };
        VkMemoryDedicatedRequirements dedicated{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS, nullptr,
                                                VK_TRUE};
        VkMemoryRequirements2 requirements{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, &dedicated};

        const VkBufferCreateInfo buffer_info = ZeroCostDevice::make_buffer_info(size, alignment);
        VkBuffer buffer = VK_NULL_HANDLE;
        gpu.vk.vkCreateBuffer(gpu.device, &buffer_info, nullptr, &buffer);
        gpu.vk.vkGetBufferMemoryRequirements(gpu.device, buffer, &requirements.memoryRequirements);
        expect(requirements.memoryRequirements);

        const VkImageCreateInfo image_info = ZeroCostDevice::make_image_info(size, alignment);
        VkImageMemoryRequirementsInfo2 image{VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2};
        gpu.vk.vkCreateImage(gpu.device, &image_info, nullptr, &image.image);
        requirements.memoryRequirements = {};
        gpu.vk.vkGetImageMemoryRequirements2(gpu.device, &image, &requirements);
        expect(requirements.memoryRequirements);
        REQUIRE_FALSE(dedicated.prefersDedicatedAllocation);

        const VkDeviceBufferMemoryRequirements query{VK_STRUCTURE_TYPE_DEVICE_BUFFER_MEMORY_REQUIREMENTS,
                                                     nullptr, &buffer_info};
        requirements.memoryRequirements = {};
        gpu.vk.vkGetDeviceBufferMemoryRequirements(gpu.device, &query, &requirements);
        expect(requirements.memoryRequirements);
    }
}

TEST_CASE("The zero-cost device counts memory and enforces its limits") {
    const ZeroCostDevice gpu(
        {.device_heap = 10 * mebibyte, .max_memory_objects = 2, .back_mapped_memory = true});
    VkDeviceMemory local{}, host{}, rejected{};
    REQUIRE(allocate_memory_object(gpu, 1, 10 * mebibyte, local) == VK_SUCCESS);
    CHECK(allocate_memory_object(gpu, 1, 1, rejected) == VK_ERROR_OUT_OF_DEVICE_MEMORY);
    REQUIRE(allocate_memory_object(gpu, 2, 2 * mebibyte, host) == VK_SUCCESS);
    CHECK(allocate_memory_object(gpu, 2, 1, rejected) == VK_ERROR_TOO_MANY_OBJECTS);
    gpu.vk.vkFreeMemory(gpu.device, local, nullptr);

    const MemoryCounters counters = gpu.get_counters();
    CHECK(counters.allocations == 2);
    CHECK(counters.live_objects() == 1);
    CHECK(counters.committed_bytes == 2 * mebibyte);
    CHECK(counters.peak_committed_bytes == 12 * mebibyte);
    CHECK(counters.call_microseconds == (75 + 150) + (100 + 524) + (60 + 125));
    CHECK(counters.driver_microseconds == counters.call_microseconds + (460 + 120));

    void* bytes = nullptr;
    REQUIRE(gpu.vk.vkMapMemory(gpu.device, host, 0, VK_WHOLE_SIZE, 0, &bytes) == VK_SUCCESS);
    static_cast<char*>(bytes)[2 * mebibyte - 1] = 'x';
    gpu.vk.vkUnmapMemory(gpu.device, host);
    REQUIRE(gpu.vk.vkMapMemory(gpu.device, host, 2 * mebibyte - 1, 1, 0, &bytes) == VK_SUCCESS);
    CHECK(*static_cast<char*>(bytes) == 'x');
    gpu.vk.vkFreeMemory(gpu.device, host, nullptr);
}

TEST_CASE("The NVIDIA options prefer dedicated memory from each kind of resource's threshold") {
    const ZeroCostOptions options = make_nvidia_options();
    const ZeroCostDevice gpu(options);
    VkMemoryDedicatedRequirements dedicated{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
    VkMemoryRequirements2 requirements{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, &dedicated};
    const auto query_buffer = [&](VkDeviceSize size) {
        const VkBufferCreateInfo info = ZeroCostDevice::make_buffer_info(size, 16);
        const VkDeviceBufferMemoryRequirements query{VK_STRUCTURE_TYPE_DEVICE_BUFFER_MEMORY_REQUIREMENTS,
                                                     nullptr, &info};
        gpu.vk.vkGetDeviceBufferMemoryRequirements(gpu.device, &query, &requirements);
        return dedicated.prefersDedicatedAllocation;
    };
    const auto query_image = [&](VkDeviceSize size, VkImageUsageFlags usage) {
        VkImageCreateInfo info = ZeroCostDevice::make_image_info(size, 1024);
        info.usage = usage;
        const VkDeviceImageMemoryRequirements query{VK_STRUCTURE_TYPE_DEVICE_IMAGE_MEMORY_REQUIREMENTS,
                                                    nullptr, &info};
        gpu.vk.vkGetDeviceImageMemoryRequirements(gpu.device, &query, &requirements);
        return dedicated.prefersDedicatedAllocation;
    };

    const DedicatedThresholds& thresholds = options.profile.dedicated_thresholds;
    CHECK(query_buffer(thresholds.buffer));
    CHECK_FALSE(query_buffer(thresholds.buffer - 1));
    CHECK(query_image(thresholds.attachment, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT));
    CHECK_FALSE(query_image(thresholds.attachment - 1, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT));
    CHECK_FALSE(query_image(thresholds.attachment, VK_IMAGE_USAGE_SAMPLED_BIT));
    CHECK_FALSE(dedicated.requiresDedicatedAllocation);

    // The first heights at which an H200 prefers dedicated memory for an RGBA8 colour attachment.
    for (const VkExtent2D first : {VkExtent2D{512, 897}, {1024, 385}, {2048, 129}, {4096, 65}}) {
        for (const std::uint32_t height : {first.height - 1, first.height}) {
            VkImageCreateInfo info = ZeroCostDevice::make_image_info(1, 1);
            info.queueFamilyIndexCount = 0;  // The size follows from the extent.
            info.extent = {first.width, height, 1};
            info.usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
            const VkDeviceImageMemoryRequirements query{VK_STRUCTURE_TYPE_DEVICE_IMAGE_MEMORY_REQUIREMENTS,
                                                        nullptr, &info};
            gpu.vk.vkGetDeviceImageMemoryRequirements(gpu.device, &query, &requirements);
            CAPTURE(first.width, height);
            CHECK((dedicated.prefersDedicatedAllocation == VK_TRUE) == (height == first.height));
        }
    }
}

TEST_CASE("The NVIDIA options let the host map the whole device heap") {
    const ZeroCostOptions options = make_nvidia_options();
    const ZeroCostDevice gpu(options);
    constexpr std::uint32_t bar_type = 4;
    CHECK(gpu.memory.memoryTypes[bar_type].propertyFlags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT);
    VkDeviceMemory memory{};
    REQUIRE(allocate_memory_object(gpu, bar_type, options.device_heap, memory) == VK_SUCCESS);
    gpu.vk.vkFreeMemory(gpu.device, memory, nullptr);
}

TEST_CASE("A frame queue runs on the zero-cost device") {
    const ZeroCostDevice gpu;
    FrameQueue frames(gpu, 1);
    frames.submit();
    CHECK(frames.begin() != VK_NULL_HANDLE);
    CHECK(frames.get_completed_frame() == 1);
}

TEST_CASE("The zero-cost device counts the calls of several threads", "[threads]") {
    const ZeroCostDevice gpu;
    const auto work = [&] {
        for (int round = 0; round < 1000; ++round) {
            VkDeviceMemory memory{};
            allocate_memory_object(gpu, 1, mebibyte, memory);
            gpu.vk.vkFreeMemory(gpu.device, memory, nullptr);
        }
    };
    std::thread other(work);
    work();
    other.join();
    CHECK(gpu.get_counters().frees == 2000);
    CHECK(gpu.get_counters().committed_bytes == 0);
}
