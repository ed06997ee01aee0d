#include "device/feature_request.hpp"

#include "device/check.hpp"

#include <utility>

namespace ashlar::tools {

template <class Features, class... Members>
void FeatureRequest::request_features(Features& features, VkStructureType type, Members... members) {
    Features supported{.sType = type};
    VkPhysicalDeviceFeatures2 query{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                    .pNext = &supported};
    get_features_(gpu_, &query);
    features = {.sType = type, .pNext = std::exchange(chain_, &features)};
    ((features.*members = supported.*members), ...);
}

FeatureRequest::FeatureRequest(const VulkanInstance& instance, VkPhysicalDevice gpu,
                               std::uint32_t api_version, bool enable_memory_priority)
    : gpu_(gpu),
      get_features_(instance.get_function<PFN_vkGetPhysicalDeviceFeatures2>(
          api_version >= VK_API_VERSION_1_1 ? "vkGetPhysicalDeviceFeatures2"
                                            : "vkGetPhysicalDeviceFeatures2KHR")),
      extensions_(enumerate_items<VkExtensionProperties>(
          ASHLAR_INSTANCE_FUNCTION(instance, vkEnumerateDeviceExtensionProperties), gpu, nullptr)) {
    const std::uint32_t minor = VK_API_VERSION_MINOR(api_version);
    const auto enable_extension = [&](const char* name) { return extensions_.enable(name); };

    VkPhysicalDeviceFeatures supported{};
    ASHLAR_INSTANCE_FUNCTION(instance, vkGetPhysicalDeviceFeatures)(gpu, &supported);
    core_.sparseBinding = supported.sparseBinding;
    enabled.sparse_binding = supported.sparseBinding;
    core_.sparseResidencyBuffer = supported.sparseResidencyBuffer;
    enabled.sparse_residency_buffer = supported.sparseResidencyBuffer;
    core_.multiDrawIndirect = supported.multiDrawIndirect;
    enabled.multi_draw_indirect = supported.multiDrawIndirect;
    core_.drawIndirectFirstInstance = supported.drawIndirectFirstInstance;
    enabled.draw_indirect_first_instance = supported.drawIndirectFirstInstance;
    core_.textureCompressionBC = supported.textureCompressionBC;
    enabled.texture_compression_bc = supported.textureCompressionBC;

    // Must be enabled if the device supports it (VUID 04451). The name's macro is only in vulkan_beta.h.
    enable_extension("VK_KHR_portability_subset");

    enabled.debug_utils = instance.debug_utils;
    enabled.tooling_info = minor >= 3 || enable_extension(VK_EXT_TOOLING_INFO_EXTENSION_NAME);
    enabled.external_memory_fd = minor >= 1 && enable_extension(VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME);
    enabled.dedicated_allocation =
        minor >= 1 || (enable_extension(VK_KHR_GET_MEMORY_REQUIREMENTS_2_EXTENSION_NAME) &&
                       enable_extension(VK_KHR_DEDICATED_ALLOCATION_EXTENSION_NAME));
    if (minor == 0) enable_extension(VK_KHR_BIND_MEMORY_2_EXTENSION_NAME);
    if (minor < 2) enabled.draw_indirect_count = enable_extension(VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME);
    if (!instance.properties2 || !get_features_) return;

    enabled.memory_budget = enable_extension(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
    if (enable_memory_priority && enable_extension(VK_EXT_MEMORY_PRIORITY_EXTENSION_NAME)) {
        request_features(priority_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PRIORITY_FEATURES_EXT,
                         &VkPhysicalDeviceMemoryPriorityFeaturesEXT::memoryPriority);
        enabled.memory_priority = priority_.memoryPriority;
    }
    if (minor >= 2) {
        using Features = VkPhysicalDeviceVulkan12Features;
        request_features(vulkan12_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                         &Features::bufferDeviceAddress, &Features::timelineSemaphore,
                         &Features::drawIndirectCount);
        enabled.draw_indirect_count = vulkan12_.drawIndirectCount;
    }
    if (minor == 1 && enable_extension(VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME)) {
        request_features(address_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
                         &VkPhysicalDeviceBufferDeviceAddressFeatures::bufferDeviceAddress);
    }
    if (minor < 2 && enable_extension(VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME)) {
        request_features(timeline_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES,
                         &VkPhysicalDeviceTimelineSemaphoreFeatures::timelineSemaphore);
    }
    enabled.buffer_device_address = vulkan12_.bufferDeviceAddress || address_.bufferDeviceAddress;
    enabled.timeline_semaphore = vulkan12_.timelineSemaphore || timeline_.timelineSemaphore;

    if (minor >= 3 || (minor >= 1 && enable_extension(VK_KHR_MAINTENANCE_4_EXTENSION_NAME))) {
        request_features(maintenance4_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES,
                         &VkPhysicalDeviceMaintenance4Features::maintenance4);
        enabled.maintenance4 = maintenance4_.maintenance4;
    }
#ifdef VK_KHR_maintenance5
    if (minor >= 4 || (minor == 3 && enable_extension(VK_KHR_MAINTENANCE_5_EXTENSION_NAME))) {
        request_features(maintenance5_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR,
                         &VkPhysicalDeviceMaintenance5FeaturesKHR::maintenance5);
        enabled.maintenance5 = maintenance5_.maintenance5;
    }
#endif
}

void FeatureRequest::fill_create_info(VkDeviceCreateInfo& info) const {
    info.pNext = chain_;
    info.pEnabledFeatures = &core_;
    info.enabledExtensionCount = static_cast<std::uint32_t>(extensions_.get_enabled_names().size());
    info.ppEnabledExtensionNames = extensions_.get_enabled_names().data();
}

}  // namespace ashlar::tools
