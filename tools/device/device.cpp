#include "device/device.hpp"

#include <mutex>
#include <utility>

namespace ashlar::tools {

void Device::load() {
    instance_function<PFN_vkGetPhysicalDeviceProperties>("vkGetPhysicalDeviceProperties")(physical_device,
                                                                                          &properties);
    instance_function<PFN_vkGetPhysicalDeviceMemoryProperties>("vkGetPhysicalDeviceMemoryProperties")(
        physical_device, &memory);
    name = properties.deviceName;

    // volk fills a table through its global vkGetDeviceProcAddr, which may belong to another driver.
    static std::mutex volk_globals;
    const std::scoped_lock lock(volk_globals);
    const auto previous =
        std::exchange(vkGetDeviceProcAddr, instance_function<PFN_vkGetDeviceProcAddr>("vkGetDeviceProcAddr"));
    volkLoadDeviceTable(&vk, device);
    vkGetDeviceProcAddr = previous;

    vk.vkGetDeviceQueue(device, queue_family, 0, &queue);
}

}  // namespace ashlar::tools
