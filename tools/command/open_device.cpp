#include "command/open_device.hpp"

#include "command/bundled.hpp"
#include "device/vulkan_device.hpp"
#include "simulated/simulated_device.hpp"

#include <algorithm>

namespace ashlar::tools::command {

std::unique_ptr<Device> open_device(const DeviceSelection& selection) {
    if (selection.is_real()) {
        const std::size_t colon = selection.name.find(':');
        return std::make_unique<VulkanDevice>(
            VulkanDeviceOptions{.select = colon == std::string::npos ? "" : selection.name.substr(colon + 1),
                                .validate = selection.validate});
    }
    DeviceLayout layout = find_layout(selection.name, get_layouts_directory());
    std::uint64_t& objects = layout.limits.max_memory_allocation_count;
    objects = std::min<std::uint64_t>(objects, selection.max_objects);
    return std::make_unique<SimulatedDevice>(std::move(layout));
}

DeviceLayout load_device_layout(const std::string& name) {
    const DeviceSelection selection{.name = name};
    return selection.is_real() ? query_layout(*open_device(selection))
                               : find_layout(name, get_layouts_directory());
}

}  // namespace ashlar::tools::command
