// A device and assertion macros for the programs in this directory. Each program includes vk_mem_alloc.h
// first, with its own configuration.
#pragma once

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

#define EXPECT(...)         \
    ((__VA_ARGS__) ? void() \
                   : (std::printf("%s:%d: failed: %s\n", __FILE__, __LINE__, #__VA_ARGS__), std::exit(1)))
#define EXPECT_SUCCESS(...) EXPECT((__VA_ARGS__) == VK_SUCCESS)
#define FIND(gpu, name) reinterpret_cast<PFN_##name>((gpu).find((gpu).instance, #name))

/// Every function of Vulkan 1.1 that VMA calls, and its member in VmaVulkanFunctions.
// clang-format off
#define EACH_FUNCTION(X) \
    X(vkGetPhysicalDeviceProperties, ) X(vkGetPhysicalDeviceMemoryProperties, ) X(vkAllocateMemory, ) \
    X(vkFreeMemory, ) X(vkMapMemory, ) X(vkUnmapMemory, ) X(vkFlushMappedMemoryRanges, ) \
    X(vkInvalidateMappedMemoryRanges, ) X(vkBindBufferMemory, ) X(vkBindImageMemory, ) \
    X(vkGetBufferMemoryRequirements, ) X(vkGetImageMemoryRequirements, ) X(vkCreateBuffer, ) \
    X(vkDestroyBuffer, ) X(vkCreateImage, ) X(vkDestroyImage, ) X(vkCmdCopyBuffer, ) \
    X(vkGetBufferMemoryRequirements2, KHR) X(vkGetImageMemoryRequirements2, KHR) X(vkBindBufferMemory2, KHR) \
    X(vkBindImageMemory2, KHR) X(vkGetPhysicalDeviceMemoryProperties2, KHR)
// clang-format on

/// The machine's first device, on Vulkan 1.1.
struct Gpu {
    Gpu() {
        void* loader = dlopen("libvulkan.so.1", RTLD_NOW);
        EXPECT(loader);
        find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(loader, "vkGetInstanceProcAddr"));
        VkApplicationInfo application{};
        application.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO;
        application.apiVersion = VK_API_VERSION_1_1;
        VkInstanceCreateInfo instance_info{};
        instance_info.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO;
        instance_info.pApplicationInfo = &application;
        EXPECT_SUCCESS(FIND(*this, vkCreateInstance)(&instance_info, nullptr, &instance));
        uint32_t count = 1;
        EXPECT(FIND(*this, vkEnumeratePhysicalDevices)(instance, &count, &physical_device) >= 0 &&
               count == 1);

        const float priority = 1;
        const VkDeviceQueueCreateInfo queue{
            VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
        VkDeviceCreateInfo device_info{};
        device_info.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO;
        device_info.queueCreateInfoCount = 1;
        device_info.pQueueCreateInfos = &queue;
        EXPECT_SUCCESS(FIND(*this, vkCreateDevice)(physical_device, &device_info, nullptr, &device));
    }
    ~Gpu() {
        FIND(*this, vkDestroyDevice)(device, nullptr);
        FIND(*this, vkDestroyInstance)(instance, nullptr);
    }

    PFN_vkGetInstanceProcAddr find = nullptr;
    VkInstance instance = VK_NULL_HANDLE;
    VkPhysicalDevice physical_device = VK_NULL_HANDLE;
    VkDevice device = VK_NULL_HANDLE;
};

/// A template, so that this file may come before VMA's declarations.
template <class Info>
Info make_allocator_info(const Gpu& gpu) {
    Info info{};
    info.instance = gpu.instance;
    info.physicalDevice = gpu.physical_device;
    info.device = gpu.device;
    info.vulkanApiVersion = VK_API_VERSION_1_1;
    return info;
}

inline VkBufferCreateInfo make_buffer_info(VkDeviceSize size) {
    VkBufferCreateInfo info{};
    info.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO;
    info.size = size;
    info.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    return info;
}
