// The part of a Vulkan layer that talks to the loader. The recording and emulation layers each compile it.
#pragma once

#include "layer/next_layer.hpp"

#include <string_view>

namespace ashlar::tools::layer {

const NextInstance& get_next_instance(VkPhysicalDevice gpu);
const NextDevice& get_next_device(VkDevice device);

/// Forwards vkCreateDevice. After a success, `get_next_device(*device)` is valid until vkDestroyDevice.
VkResult create_next_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info,
                            const VkAllocationCallbacks* callbacks, VkDevice* device);

// Each layer defines these four functions.

/// Runs before each vkCreateInstance, which fails if this returns false.
bool initialize_layer();
/// The layer's vkCreateDevice.
VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* callbacks, VkDevice* device);
/// Runs before vkDestroyDevice is forwarded.
void on_destroy_device(VkDevice device);
/// The layer's implementation of the Vulkan function `name`, or null to forward it unchanged.
PFN_vkVoidFunction find_intercept(std::string_view name);

/// For `find_intercept`: returns the implementation if `name` is "vk" followed by `function`.
#define ASHLAR_INTERCEPT(function, ...) \
    if (name == "vk" #function)         \
    return reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_vk##function>(__VA_ARGS__))
/// The same, for a template whose argument is the member of `NextDevice` that it forwards to.
// NOLINTBEGIN(bugprone-macro-parentheses): a template name can't be in parentheses
#define ASHLAR_INTERCEPT_TEMPLATE(function, implementation) \
    ASHLAR_INTERCEPT(function, implementation<&NextDevice::function>)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace ashlar::tools::layer
