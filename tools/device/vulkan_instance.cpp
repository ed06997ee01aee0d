#include "device/vulkan_instance.hpp"

#include "device/check.hpp"

#include <algorithm>
#include <stdexcept>
#include <string_view>

namespace ashlar::tools {
namespace {

constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";
constexpr const char* no_device_message =
    "no Vulkan device: install your GPU's Vulkan driver, or Lavapipe to run on the CPU (Debian and Ubuntu: "
    "mesa-vulkan-drivers)";

PFN_vkGetInstanceProcAddr get_system_loader() {
    static const auto loader = volkInitialize() == VK_SUCCESS ? vkGetInstanceProcAddr : nullptr;
    if (!loader) throw std::runtime_error("no Vulkan loader: install it (Debian and Ubuntu: libvulkan1)");
    return loader;
}

}  // namespace

bool ExtensionList::enable(const char* name) {
    const bool supported = std::ranges::any_of(supported_, [&](const VkExtensionProperties& extension) {
        return std::string_view(extension.extensionName) == name;
    });
    if (supported) enabled_.push_back(name);
    return supported;
}

VulkanInstance::VulkanInstance(std::uint32_t max_api_version, bool validate)
    : get_proc_addr(get_system_loader()) {
    if (const auto loader_version = ASHLAR_INSTANCE_FUNCTION(*this, vkEnumerateInstanceVersion)) {
        check(loader_version(&api_version), "vkEnumerateInstanceVersion");
    }
    api_version = strip_patch_version(std::min({api_version, max_api_version, VK_HEADER_VERSION_COMPLETE}));

    ExtensionList extensions(enumerate_items<VkExtensionProperties>(
        ASHLAR_INSTANCE_FUNCTION(*this, vkEnumerateInstanceExtensionProperties), nullptr));
    debug_utils = extensions.enable(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    properties2 = api_version >= VK_API_VERSION_1_1 ||
                  extensions.enable(VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME);
    // Without this flag, the loader skips portability drivers, such as MoltenVK.
    const VkInstanceCreateFlags flags =
        extensions.enable(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)
            ? VkInstanceCreateFlags{VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR}
            : 0;
    std::vector<const char*> names = extensions.get_enabled_names();
    if (validate) names.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);  // The layer provides it.

    const VkValidationFeatureEnableEXT synchronization_validation =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT validation{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                             .enabledValidationFeatureCount = 1,
                                             .pEnabledValidationFeatures = &synchronization_validation};
    const VkApplicationInfo application{
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "ashlar", .apiVersion = api_version};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pNext = validate ? &validation : nullptr,
                                    .flags = flags,
                                    .pApplicationInfo = &application,
                                    .enabledLayerCount = validate ? 1u : 0u,
                                    .ppEnabledLayerNames = &validation_layer,
                                    .enabledExtensionCount = static_cast<std::uint32_t>(names.size()),
                                    .ppEnabledExtensionNames = names.data()};
    const VkResult instance_result =
        ASHLAR_INSTANCE_FUNCTION(*this, vkCreateInstance)(&info, nullptr, &handle);
    if (instance_result == VK_ERROR_INCOMPATIBLE_DRIVER) throw std::runtime_error(no_device_message);
    if (instance_result == VK_ERROR_LAYER_NOT_PRESENT) {
        throw std::runtime_error(
            "no Khronos validation layer: install it (Debian and Ubuntu: vulkan-validationlayers)");
    }
    check(instance_result, "vkCreateInstance");
    if (!validate) return;

    const VkDebugUtilsMessengerCreateInfoEXT messenger_info{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = on_debug_message,
        .pUserData = this};
    const auto create_messenger = ASHLAR_INSTANCE_FUNCTION(*this, vkCreateDebugUtilsMessengerEXT);
    const VkResult messenger_result = create_messenger
                                          ? create_messenger(handle, &messenger_info, nullptr, &messenger_)
                                          : VK_ERROR_EXTENSION_NOT_PRESENT;
    if (messenger_result != VK_SUCCESS) ASHLAR_INSTANCE_FUNCTION(*this, vkDestroyInstance)(handle, nullptr);
    check(messenger_result, "vkCreateDebugUtilsMessengerEXT");
}

VulkanInstance::~VulkanInstance() {
    if (messenger_)
        ASHLAR_INSTANCE_FUNCTION(*this, vkDestroyDebugUtilsMessengerEXT)(handle, messenger_, nullptr);
    ASHLAR_INSTANCE_FUNCTION(*this, vkDestroyInstance)(handle, nullptr);
}

std::vector<VkPhysicalDevice> VulkanInstance::enumerate_physical_devices() const {
    auto devices = enumerate_items<VkPhysicalDevice>(
        ASHLAR_INSTANCE_FUNCTION(*this, vkEnumeratePhysicalDevices), handle);
    if (devices.empty()) throw std::runtime_error(no_device_message);
    return devices;
}

std::vector<std::string> VulkanInstance::get_messages() const {
    const std::scoped_lock lock(mutex_);
    return messages_;
}

VkBool32 VulkanInstance::on_debug_message(VkDebugUtilsMessageSeverityFlagBitsEXT,
                                          VkDebugUtilsMessageTypeFlagsEXT types,
                                          const VkDebugUtilsMessengerCallbackDataEXT* data, void* self) {
    // The loader reports on every installed driver, including drivers for absent hardware.
    const bool is_loader_message = types == VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT &&
                                   data->pMessageIdName &&
                                   std::string_view(data->pMessageIdName) == "Loader Message";
    if (is_loader_message) return VK_FALSE;

    auto& instance = *static_cast<VulkanInstance*>(self);
    const std::scoped_lock lock(instance.mutex_);
    // Newer layers omit the VUID from `pMessage`.
    instance.messages_.push_back(std::string(data->pMessageIdName ? data->pMessageIdName : "") + ": " +
                                 data->pMessage);
    return VK_FALSE;
}

}  // namespace ashlar::tools
