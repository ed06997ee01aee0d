#pragma once

#include "layout/layout.hpp"

#include <memory>

namespace ashlar::tools::command {

struct DeviceSelection {
    /// "vulkan", "vulkan:" with an index or part of a name, a bundled layout's name, or a layout file.
    std::string name = "vulkan";
    /// Runs a real device under the validation layer. A simulated one always checks.
    bool validate = false;
    /// Lowers a simulated device's maxMemoryAllocationCount.
    std::uint32_t max_objects = UINT32_MAX;

    bool is_real() const { return name == "vulkan" || name.starts_with("vulkan:"); }
};

std::unique_ptr<Device> open_device(const DeviceSelection& selection);

/// The layout of a real or a simulated device.
DeviceLayout load_device_layout(const std::string& name);

}  // namespace ashlar::tools::command
