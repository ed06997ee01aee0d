#pragma once

#include "layout/layout.hpp"

namespace ashlar::tools {

/// Reads the JSON of vulkan.gpuinfo.org and the Vulkan Hardware Capability Viewer. Throws a `LayoutError`.
DeviceLayout read_gpuinfo_report(const std::filesystem::path& file);

}  // namespace ashlar::tools
