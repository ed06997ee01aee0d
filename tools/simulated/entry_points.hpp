// Wraps the driver's functions as Vulkan entry points that lock the driver and count calls.
#pragma once

#include "simulated/driver.hpp"

#include <atomic>
#include <type_traits>

namespace ashlar::tools::simulated {

// Each of these adds one source file's functions to `Driver::functions`.
void register_physical_device(Driver& driver);
void register_memory(Driver& driver);
void register_imports(Driver& driver);
void register_mapping(Driver& driver);
void register_resources(Driver& driver);
void register_binding(Driver& driver);
void register_command_buffers(Driver& driver);
void register_buffer_commands(Driver& driver);
void register_image_commands(Driver& driver);
void register_barriers(Driver& driver);
void register_queue(Driver& driver);

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_proc_addr(VkInstance instance, const char* name);

template <class Handle>
Driver& from_handle(Handle handle) {
    return *reinterpret_cast<Driver*>(handle);
}
inline CommandBuffer& from_handle(VkCommandBuffer handle) {
    return *reinterpret_cast<CommandBuffer*>(handle);
}
inline Driver& get_driver(Driver& driver) { return driver; }
inline Driver& get_driver(CommandBuffer& commands) { return commands.driver; }

inline std::atomic<std::size_t> entry_point_count = 0;

/// A dense index that is unique to `Name`.
template <class Name>
std::size_t get_entry_point_index() {
    static const std::size_t index = entry_point_count++;
    return index;
}

template <auto implementation, class Pointer>
struct EntryPoint;

template <auto implementation, class Result, class Handle, class... Args>
struct EntryPoint<implementation, Result(VKAPI_PTR*)(Handle, Args...)> {
    static constexpr bool device_level = !std::is_same_v<Handle, VkPhysicalDevice>;

    /// `Name` is a lambda's type, which returns the function's name.
    template <class Name>
    static VKAPI_ATTR Result VKAPI_CALL call(Handle handle, Args... args) {
        Driver& driver = get_driver(from_handle(handle));
        const std::scoped_lock lock(driver.mutex);
        driver.function = Name{}();
        ++driver.call_counts[get_entry_point_index<Name>()].count;
        return implementation(from_handle(handle), args...);
    }
};

/// A function has its core name from `version` on. In earlier versions it has `suffix`, if `extension` is
/// set.
struct Availability {
    std::uint32_t version = VK_API_VERSION_1_0;
    bool extension = false;
    const char* suffix = "KHR";
};

template <auto implementation, class Pointer, class Name>
void register_entry_point(Driver& driver, Name name, Availability availability) {
    using Entry = EntryPoint<implementation, Pointer>;
    const bool core = driver.supports_version(availability.version);
    if (!core && !availability.extension) return;
    const std::size_t index = get_entry_point_index<Name>();
    driver.call_counts.resize(std::max(driver.call_counts.size(), index + 1));
    driver.call_counts[index].function = name();
    driver.functions[std::string(name()) + (core ? "" : availability.suffix)] = {
        reinterpret_cast<PFN_vkVoidFunction>(&Entry::template call<Name>), Entry::device_level};
}

#define ASHLAR_REGISTER_IF(name, implementation, availability) \
    register_entry_point<implementation, PFN_##name>(driver, [] { return #name; }, availability)
#define ASHLAR_REGISTER(name, implementation) ASHLAR_REGISTER_IF(name, implementation, {})

}  // namespace ashlar::tools::simulated
