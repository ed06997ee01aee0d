#include "device/vulkan_device.hpp"

#include "device/check.hpp"
#include "device/feature_request.hpp"

#include <algorithm>
#include <cctype>
#include <stdexcept>
#include <string_view>

namespace ashlar::tools {
namespace {

std::vector<VkPhysicalDeviceProperties> get_device_properties(const VulkanInstance& instance,
                                                              const std::vector<VkPhysicalDevice>& gpus) {
    std::vector<VkPhysicalDeviceProperties> device_properties;
    for (VkPhysicalDevice gpu : gpus) {
        ASHLAR_INSTANCE_FUNCTION(instance, vkGetPhysicalDeviceProperties)(gpu,
                                                                          &device_properties.emplace_back());
    }
    return device_properties;
}

bool contains_ignoring_case(std::string_view text, std::string_view part) {
    const auto equals_ignoring_case = [](unsigned char a, unsigned char b) {
        return std::tolower(a) == std::tolower(b);
    };
    return part.empty() || !std::ranges::search(text, part, equals_ignoring_case).empty();
}

/// The first family with graphics and compute, or else the first with compute. Both imply transfer.
std::uint32_t find_general_queue_family(const std::vector<VkQueueFamilyProperties>& families) {
    constexpr VkQueueFlags graphics = VK_QUEUE_GRAPHICS_BIT;
    constexpr VkQueueFlags compute = VK_QUEUE_COMPUTE_BIT;
    for (const VkQueueFlags required_flags : {graphics | compute, compute}) {
        for (std::uint32_t family = 0; family < families.size(); ++family) {
            if ((families[family].queueFlags & required_flags) == required_flags) return family;
        }
    }
    throw std::runtime_error("the Vulkan device has no queue for graphics or compute work");
}

}  // namespace

std::size_t select_device(const std::vector<VkPhysicalDeviceProperties>& devices, const std::string& select) {
    const auto find_index = [&](auto matches) {
        std::size_t index = 0;
        while (index < devices.size() && !matches(index)) ++index;
        return index;
    };
    if (select.empty()) {
        for (const auto type : {VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
                                VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU}) {
            const std::size_t index =
                find_index([&](std::size_t i) { return devices[i].deviceType == type; });
            if (index < devices.size()) return index;
        }
    }
    // A single digit is always an index, while "4060" is part of a name.
    const bool is_single_digit = select.size() == 1 && std::isdigit(static_cast<unsigned char>(select[0]));
    std::size_t index = find_index([&](std::size_t i) { return select == std::to_string(i); });
    if (index == devices.size() && !is_single_digit) {
        index = find_index([&](std::size_t i) {
            // Lavapipe's deviceName is llvmpipe.
            return contains_ignoring_case(devices[i].deviceName, select) ||
                   (contains_ignoring_case(select, "lavapipe") &&
                    contains_ignoring_case(devices[i].deviceName, "llvmpipe"));
        });
    }
    if (index < devices.size()) return index;

    std::string message = "no Vulkan device matches '" + select + "'; this machine has:";
    for (std::size_t i = 0; i < devices.size(); ++i) {
        message += "\n  " + std::to_string(i) + ": " + devices[i].deviceName;
    }
    throw std::runtime_error(message);
}

std::vector<VkPhysicalDeviceProperties> list_vulkan_devices() {
    const VulkanInstance instance(VK_HEADER_VERSION_COMPLETE, false);
    return get_device_properties(instance, instance.enumerate_physical_devices());
}

VulkanDevice::VulkanDevice(const VulkanDeviceOptions& options)
    : instance_(options.max_api_version, options.validate) {
    get_instance_proc_addr = instance_.get_proc_addr;
    instance = instance_.handle;

    const auto gpus = instance_.enumerate_physical_devices();
    const auto device_properties = get_device_properties(instance_, gpus);
    const std::size_t device_index = select_device(device_properties, options.select);
    physical_device = gpus[device_index];
    api_version =
        std::min(instance_.api_version, strip_patch_version(device_properties[device_index].apiVersion));

    const auto families = enumerate_items<VkQueueFamilyProperties>(
        ASHLAR_INSTANCE_FUNCTION(instance_, vkGetPhysicalDeviceQueueFamilyProperties), physical_device);
    queue_family = find_general_queue_family(families);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue_info{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                             .queueFamilyIndex = queue_family,
                                             .queueCount = 1,
                                             .pQueuePriorities = &priority};
    VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                            .queueCreateInfoCount = 1,
                            .pQueueCreateInfos = &queue_info};
    const FeatureRequest request(instance_, physical_device, api_version, options.memory_priority);
    request.fill_create_info(info);
    check(ASHLAR_INSTANCE_FUNCTION(instance_, vkCreateDevice)(physical_device, &info, nullptr, &device),
          std::string("opening ") + device_properties[device_index].deviceName);

    features = request.enabled;
    features.sparse_binding &= (families[queue_family].queueFlags & VK_QUEUE_SPARSE_BINDING_BIT) != 0;
    features.sparse_residency_buffer &= features.sparse_binding;
    load();
}

VulkanDevice::~VulkanDevice() {
    vk.vkDeviceWaitIdle(device);
    vk.vkDestroyDevice(device, nullptr);
}

}  // namespace ashlar::tools
