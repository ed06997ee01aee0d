// Declarations that the layer's two files of entry points share.
#pragma once

#include "emulation/emulated_device.hpp"
#include "layer/dispatch_map.hpp"
#include "layer/loader_interface.hpp"

namespace ashlar::tools::emulation {

inline auto& get_devices() { return layer::DispatchMap<EmulatedDevice>::get_singleton(); }

/// The part of `layer::find_intercept` for the functions of devices and queues.
PFN_vkVoidFunction find_device_intercept(std::string_view name);

}  // namespace ashlar::tools::emulation
