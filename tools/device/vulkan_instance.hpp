#pragma once

#include <volk.h>

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

namespace ashlar::tools {

/// The supported extensions, and the enabled subset.
class ExtensionList {
public:
    explicit ExtensionList(std::vector<VkExtensionProperties> supported) : supported_(std::move(supported)) {}

    /// Enables the extension if it is supported, and returns whether it is. `name` must outlive this object.
    bool enable(const char* name);
    const std::vector<const char*>& get_enabled_names() const { return enabled_; }

private:
    std::vector<VkExtensionProperties> supported_;
    std::vector<const char*> enabled_;
};

/// An instance of the system's Vulkan loader, and its validation messages.
class VulkanInstance {
public:
    /// Throws a `std::runtime_error` that says what to install if the loader, a driver or the layer is
    /// missing.
    VulkanInstance(std::uint32_t max_api_version, bool validate);
    VulkanInstance(const VulkanInstance&) = delete;
    VulkanInstance& operator=(const VulkanInstance&) = delete;
    ~VulkanInstance();

    template <class Function>
    Function get_function(const char* name) const {
        return reinterpret_cast<Function>(get_proc_addr(handle, name));
    }

    /// Never empty: throws if there is no device.
    std::vector<VkPhysicalDevice> enumerate_physical_devices() const;
    std::vector<std::string> get_messages() const;

    PFN_vkGetInstanceProcAddr get_proc_addr = nullptr;
    VkInstance handle = VK_NULL_HANDLE;
    std::uint32_t api_version = VK_API_VERSION_1_0;
    bool debug_utils = false;
    bool properties2 = false;  ///< VK_KHR_get_physical_device_properties2, which Vulkan 1.0 needs.

private:
    static VKAPI_ATTR VkBool32 VKAPI_CALL on_debug_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                           VkDebugUtilsMessageTypeFlagsEXT types,
                                                           const VkDebugUtilsMessengerCallbackDataEXT* data,
                                                           void* self);

    VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
    mutable std::mutex mutex_;
    std::vector<std::string> messages_;
};

/// `version` without its patch number, so that comparisons use only major and minor.
constexpr std::uint32_t strip_patch_version(std::uint32_t version) {
    return VK_MAKE_API_VERSION(0, VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version), 0);
}

}  // namespace ashlar::tools

/// An instance-level function by its unquoted name. volk's globals would tie the process to one instance.
#define ASHLAR_INSTANCE_FUNCTION(instance, name) (instance).get_function<PFN_##name>(#name)
