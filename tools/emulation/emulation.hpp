#pragma once

#include "emulation/process_log.hpp"
#include "layout/layout.hpp"

namespace ashlar::tools::emulation {

/// The configuration from `ashlar run`, and the state that a process's devices share.
class Emulation {
public:
    /// Never destroyed, since programs call Vulkan from their own static destructors. Throws until a call
    /// has read the configuration. Make the first call without the layer's mutex.
    static Emulation& get_singleton();

    /// The heap's budget during the frame with index `frame`, counted from 0.
    VkDeviceSize get_budget(std::uint32_t heap, std::uint64_t frame) const;

    // The caller of these holds the layer's mutex.

    /// This process's log. The first call creates it, and throws if that fails.
    ProcessLog& open_log();
    void write_budgets(VkPhysicalDeviceMemoryBudgetPropertiesEXT& budgets) const;

    const std::filesystem::path directory;
    const DeviceLayout layout;
    const Settings settings;

private:
    Emulation();

    ProcessLog* log_ = nullptr;  ///< Never destroyed. A forked child starts without one.
};

}  // namespace ashlar::tools::emulation
