#pragma once

#include "device/device.hpp"
#include "device/vulkan_instance.hpp"

namespace ashlar::tools {

/// The extensions and features with which to create a device: each of `EnabledFeatures` that it supports,
/// except protected and AMD's coherent memory, which change the set of usable memory types.
class FeatureRequest {
public:
    FeatureRequest(const VulkanInstance& instance, VkPhysicalDevice gpu, std::uint32_t api_version,
                   bool enable_memory_priority);
    FeatureRequest(const FeatureRequest&) = delete;
    FeatureRequest& operator=(const FeatureRequest&) = delete;

    /// Sets pointers in `info` that stay valid while this object lives.
    void fill_create_info(VkDeviceCreateInfo& info) const;

    EnabledFeatures enabled;

private:
    /// Chains `features` into the request, and enables those of `members` that the device supports.
    template <class Features, class... Members>
    void request_features(Features& features, VkStructureType type, Members... members);

    VkPhysicalDevice gpu_;
    PFN_vkGetPhysicalDeviceFeatures2 get_features_;
    ExtensionList extensions_;
    void* chain_ = nullptr;
    VkPhysicalDeviceFeatures core_{};
    VkPhysicalDeviceVulkan12Features vulkan12_{};
    VkPhysicalDeviceBufferDeviceAddressFeatures address_{};
    VkPhysicalDeviceTimelineSemaphoreFeatures timeline_{};
    VkPhysicalDeviceMemoryPriorityFeaturesEXT priority_{};
    VkPhysicalDeviceMaintenance4Features maintenance4_{};
#ifdef VK_KHR_maintenance5
    VkPhysicalDeviceMaintenance5FeaturesKHR maintenance5_{};
#endif
};

}  // namespace ashlar::tools
