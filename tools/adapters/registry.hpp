#pragma once

#include "adapters/allocator_adapter.hpp"
#include "plugin/plugin_loader.hpp"

#include <map>
#include <span>
#include <vector>

namespace ashlar::tools {

/// An allocator with its settings. Use one that has a `plugin` in a `PluginScope`.
struct AllocatorConfiguration {
    std::string allocator;  ///< Such as "tlsf".
    AdapterOptions options;
    std::shared_ptr<const Plugin> plugin;
    /// The values that `apply_settings` has set, by key.
    std::map<std::string, std::string> parameters;
    /// With the parameters, such as "tlsf@4MiB".
    std::string name = allocator;

    /// The baseline does not sub-allocate.
    bool is_baseline() const { return options.dedicated == Dedicated::always; }
    /// `options`, with a plug-in's algorithm checked against the contract at each call.
    AdapterOptions get_checked_options() const;
};

/// Ashlar with each registered algorithm, "dedicated" and "pytorch".
std::vector<AllocatorConfiguration> list_builtin_allocators();
AllocatorConfiguration make_plugin_allocator(Plugin plugin);

/// Throws `std::invalid_argument`, with the known names, if there is none of that name.
const AllocatorConfiguration& find_allocator(std::span<const AllocatorConfiguration> allocators,
                                             std::string_view name);

/// Ashlar, or `options.peer` if that is set.
std::unique_ptr<AllocatorAdapter> create_adapter(const Device& device, std::uint32_t slot_count,
                                                 const AdapterOptions& options);

}  // namespace ashlar::tools
