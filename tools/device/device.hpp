#pragma once

#include <volk.h>

#include <cstdint>
#include <string>
#include <vector>

namespace ashlar::tools {

/// The optional features that a device was created with.
struct EnabledFeatures {
    bool dedicated_allocation = false;  ///< On Vulkan 1.0, its extensions are enabled.
    bool memory_budget = false;
    bool memory_priority = false;
    bool buffer_device_address = false;
    bool protected_memory = false;
    bool device_coherent_memory = false;
    bool maintenance4 = false;
    bool maintenance5 = false;
    bool sparse_binding = false;
    bool sparse_residency_buffer = false;
    bool external_memory_fd = false;
    bool timeline_semaphore = false;
    bool debug_utils = false;
    bool tooling_info = false;
    bool draw_indirect_count = false;
    bool multi_draw_indirect = false;
    bool draw_indirect_first_instance = false;
    bool texture_compression_bc = false;
};

/// An open Vulkan device with one queue for all work. The base class of real, simulated and zero-cost
/// devices.
class Device {
public:
    Device() = default;
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    virtual ~Device() = default;

    /// The messages of the validation layer or the simulated driver so far. Thread-safe.
    virtual std::vector<std::string> validation_errors() const = 0;

    /// An instance-level function of this device's driver.
    template <class Function>
    Function instance_function(const char* function_name) const {
        return reinterpret_cast<Function>(get_instance_proc_addr(instance, function_name));
    }

    std::string name;
    std::uint32_t api_version = VK_API_VERSION_1_0;
    EnabledFeatures features;
    VkPhysicalDeviceProperties properties{};
    VkPhysicalDeviceMemoryProperties memory{};

    PFN_vkGetInstanceProcAddr get_instance_proc_addr = nullptr;
    VkInstance instance = VK_NULL_HANDLE;
    VkPhysicalDevice physical_device = VK_NULL_HANDLE;
    VkDevice device = VK_NULL_HANDLE;
    VkQueue queue = VK_NULL_HANDLE;
    std::uint32_t queue_family = 0;
    VolkDeviceTable vk{};

protected:
    /// Fills `name`, `properties`, `memory`, `vk` and `queue`, once the handles and the family are set.
    void load();
};

}  // namespace ashlar::tools
