// A strict fake Vulkan driver, built from a device layout. docs/devices.md says what it checks.
#pragma once

#include "device/device.hpp"
#include "layout/layout.hpp"
#include "simulated/options.hpp"

#include <bit>
#include <memory>
#include <string_view>

namespace ashlar::tools {
namespace simulated {
class Driver;
}

/// All methods are thread-safe, and may be called from a hook.
class SimulatedDevice final : public Device {
public:
    explicit SimulatedDevice(DeviceLayout layout, const SimulatedOptions& options = {});
    ~SimulatedDevice() override;

    const DeviceLayout& layout() const;

    /// One line for each validation error: "VUID-...: function: cause".
    std::vector<std::string> validation_errors() const override;
    /// Returns the validation errors and clears them.
    std::vector<std::string> take_validation_errors();
    /// How many binds overlapped a live resource. Aliasing is not a validation error.
    std::uint64_t overlap_count() const;

    // Hooks and fault injection. An empty function removes the hook.

    /// Edits the requirements of resources created or queried after this call.
    void override_requirements(RequirementsHook hook);
    void override_budget(BudgetHook hook);
    /// Fails the `n`th fallible call from now, once. The next call is 1; 0 fails none.
    void fail_nth_call(std::uint64_t n, VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY);
    /// The same, but counts only the calls of `function`, a core name such as "vkMapMemory". Replaces the
    /// scheduled failure. Throws `std::invalid_argument` if the device does not provide `function`.
    void fail_nth_call(std::string_view function, std::uint64_t n, VkResult result);
    /// Fails every fallible call for which `predicate` returns true.
    void fail_when(CallPredicate predicate, VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY);
    /// Runs in the middle of each fallible call, unmap and free. Unlike the other hooks it runs outside the
    /// driver's lock, so it may block while other threads call the driver.
    void during_call(CallHook hook);
    /// Raises the commitment of a lazily allocated memory object to `bytes`, as rendering might.
    void set_commitment(VkDeviceMemory handle, VkDeviceSize bytes);

    // Queries.

    /// Calls through an extension's name count under the core name.
    std::uint64_t call_count(std::string_view function) const;
    std::uint64_t fallible_call_count() const;
    std::uint64_t injected_failure_count() const;
    LiveObjects live() const;
    /// Lazily allocated memory counts only with its commitment.
    VkDeviceSize committed_bytes(std::uint32_t heap) const;
    VkDeviceSize committed_bytes() const;
    /// The modelled cost of allocating and freeing every memory object allocated so far.
    double driver_microseconds() const;
    /// Throws `std::out_of_range` unless the object is live.
    MemoryInfo memory_info(VkDeviceMemory handle) const;
    /// The first byte of a live memory object, as the device sees it.
    std::byte* device_bytes(VkDeviceMemory handle) const;
    /// The live memory objects, oldest first.
    std::vector<MemoryInfo> memory_objects() const;
    /// Where a live buffer or image is bound.
    template <class Handle>
    BoundRange bound_range(Handle resource, std::uint32_t plane = 0) const {
        return get_bound_range(std::bit_cast<std::uint64_t>(resource), plane);
    }
    /// The name that a live memory object, buffer or image got through VK_EXT_debug_utils.
    template <class Handle>
    std::string debug_name(Handle object) const {
        return get_debug_name(std::bit_cast<std::uint64_t>(object));
    }

private:
    BoundRange get_bound_range(std::uint64_t id, std::uint32_t plane) const;
    std::string get_debug_name(std::uint64_t id) const;

    std::unique_ptr<simulated::Driver> driver_;
};

}  // namespace ashlar::tools
