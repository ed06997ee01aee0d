#pragma once

#include "device/device.hpp"
#include "device/vulkan_instance.hpp"

namespace ashlar::tools {

struct VulkanDeviceOptions {
    /// An index into `list_vulkan_devices()`, or part of a name in any letter case. If empty: a discrete GPU,
    /// else an integrated one, else any device, such as Lavapipe.
    std::string select;
    /// The device gets the lowest of this, the headers', the loader's and its own version.
    std::uint32_t max_api_version = VK_HEADER_VERSION_COMPLETE;
    /// Runs under the Khronos validation layer, with synchronisation validation.
    bool validate = false;
    /// Enables VK_EXT_memory_priority if it is supported. NVIDIA's driver then serializes buffer creation
    /// across threads.
    bool memory_priority = true;
};

/// A real device, opened through the system's Vulkan loader.
class VulkanDevice final : public Device {
public:
    /// Throws a `std::runtime_error` that says what to install if the loader, a driver or the layer is
    /// missing.
    explicit VulkanDevice(const VulkanDeviceOptions& options = {});
    ~VulkanDevice() override;

    std::vector<std::string> validation_errors() const override { return instance_.get_messages(); }

private:
    VulkanInstance instance_;
};

/// The real devices of this machine. Throws like `VulkanDevice` if there is none.
std::vector<VkPhysicalDeviceProperties> list_vulkan_devices();

/// The index of the device that `VulkanDeviceOptions::select` matches. If none does, throws an error that
/// lists the devices.
std::size_t select_device(const std::vector<VkPhysicalDeviceProperties>& devices, const std::string& select);

}  // namespace ashlar::tools
