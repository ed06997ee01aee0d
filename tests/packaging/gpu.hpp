#pragma once

#include <vulkan/vulkan.h>

#include <stdexcept>

inline void require(bool condition, const char* message) {
    if (!condition) throw std::runtime_error(message);
}

/// The first Vulkan device, and the create info of a staging buffer.
struct Gpu {
    Gpu() {
        const VkInstanceCreateInfo instance_info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
        require(vkCreateInstance(&instance_info, nullptr, &instance) == VK_SUCCESS, "vkCreateInstance");
        uint32_t count = 1;
        vkEnumeratePhysicalDevices(instance, &count, &physical_device);
        require(count == 1, "no Vulkan device");

        const float priority = 1;
        const VkDeviceQueueCreateInfo queue{
            VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
        const VkDeviceCreateInfo device_info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queue};
        require(vkCreateDevice(physical_device, &device_info, nullptr, &device) == VK_SUCCESS,
                "vkCreateDevice");
    }
    ~Gpu() {
        vkDestroyDevice(device, nullptr);
        vkDestroyInstance(instance, nullptr);
    }

    VkInstance instance{};
    VkPhysicalDevice physical_device{};
    VkDevice device{};
    VkBufferCreateInfo staging{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, 4096,
                               VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
};
