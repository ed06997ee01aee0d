#include "adapters/registry.hpp"

#include "adapters/ashlar_adapter.hpp"
#include "adapters/peer_adapter.hpp"
#include "adapters/pytorch_model.hpp"
#include "algorithms/algorithms.hpp"
#include "plugin/plugin_scope.hpp"
#include "support/join.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>

namespace ashlar::tools {

AdapterOptions AllocatorConfiguration::get_checked_options() const {
    AdapterOptions checked = options;
    if (plugin && plugin->descriptor.algorithm) checked.algorithm = make_checked_algorithm(*plugin);
    return checked;
}

std::vector<AllocatorConfiguration> list_builtin_allocators() {
    std::vector<AllocatorConfiguration> allocators;
    for (const Algorithm& algorithm : get_algorithms())
        allocators.push_back({algorithm.name, {.algorithm = algorithm}});
    allocators.push_back({"dedicated", {.dedicated = Dedicated::always}});
    allocators.push_back({"pytorch", {.peer = &pytorch_model_factory}});
    return allocators;
}

AllocatorConfiguration make_plugin_allocator(Plugin plugin) {
    const plugin::Descriptor descriptor = plugin.descriptor;
    AdapterOptions options{.peer = descriptor.peer};
    if (descriptor.algorithm) options.algorithm = *descriptor.algorithm;
    return {descriptor.name, options, std::make_shared<const Plugin>(std::move(plugin))};
}

const AllocatorConfiguration& find_allocator(std::span<const AllocatorConfiguration> allocators,
                                             std::string_view name) {
    const auto found = std::ranges::find(allocators, name, &AllocatorConfiguration::name);
    if (found != allocators.end()) return *found;
    throw std::invalid_argument(
        std::format("unknown algorithm '{}': choose from {}", name,
                    join_strings(allocators | std::views::transform(&AllocatorConfiguration::name), ", ")));
}

std::unique_ptr<AllocatorAdapter> create_adapter(const Device& device, std::uint32_t slot_count,
                                                 const AdapterOptions& options) {
    if (options.peer) return std::make_unique<VirtualAdapter<PeerAdapter>>(device, slot_count, options);
    return std::make_unique<VirtualAdapter<AshlarAdapter>>(device, slot_count, options);
}

}  // namespace ashlar::tools
