#include <ashlar/json_dump.hpp>

#include "vulkan_backend/context/context.hpp"
#include "vulkan_backend/diagnostics/json_blocks.hpp"
#include "vulkan_backend/diagnostics/json_parts.hpp"

#include <cstdio>
#include <initializer_list>

namespace ashlar {
namespace detail {
namespace {

/// `names` are those of the lowest bits. The others follow as one number.
void write_flags(JsonWriter& json, VkFlags flags, std::initializer_list<std::string_view> names) {
    json.write_key("Flags").open('[');
    VkFlags flag = 1;
    for (const std::string_view name : names) {
        if ((flags & flag) != 0) json.write_string(name);
        flags &= ~std::exchange(flag, flag << 1);
    }
    if (flags != 0) json.write_number(flags);
    json.close(']');
}

void write_general(JsonWriter& json, const Context& context) {
    VkPhysicalDeviceProperties device{};
    context.driver.vk.vkGetPhysicalDeviceProperties(context.driver.physical_device, &device);
    const VkPhysicalDeviceMemoryProperties& memory = context.core.settings.types.properties();
    char version[16];
    std::snprintf(version, sizeof version, "%u.%u.%u", VK_API_VERSION_MAJOR(device.apiVersion),
                  VK_API_VERSION_MINOR(device.apiVersion), VK_API_VERSION_PATCH(device.apiVersion));

    json.write_key("General").open('{');
    json.write_key("API").write_string("Vulkan");
    json.write_key("apiVersion").write_string(version);
    json.write_key("GPU").write_string(device.deviceName);
    json.write_key("deviceType").write_number(static_cast<std::uint64_t>(device.deviceType));
    json.write_key("maxMemoryAllocationCount").write_number(device.limits.maxMemoryAllocationCount);
    json.write_key("bufferImageGranularity").write_number(device.limits.bufferImageGranularity);
    json.write_key("nonCoherentAtomSize").write_number(device.limits.nonCoherentAtomSize);
    json.write_key("memoryHeapCount").write_number(memory.memoryHeapCount);
    json.write_key("memoryTypeCount").write_number(memory.memoryTypeCount);
    json.close('}');
}

void write_heap(JsonWriter& json, Core& core, const DetailedStatistics& statistics, std::uint32_t heap) {
    const MemoryTypes& types = core.settings.types;
    json.write_key("Heap ", heap).open('{');
    write_flags(json, types.properties().memoryHeaps[heap].flags, {"DEVICE_LOCAL", "MULTI_INSTANCE"});
    json.write_key("Size").write_number(core.get_limit(heap));

    const Budget budget = core.get_budget(heap);
    json.write_key("Budget").open('{');
    json.write_key("BudgetBytes").write_number(budget.budget);
    json.write_key("UsageBytes").write_number(budget.usage);
    json.close('}');
    write_statistics(json, "Stats", statistics.heaps[heap]);

    json.write_key("MemoryPools").open('{');
    for (std::uint32_t type = 0; type < types.count(); ++type) {
        if (types.heap(type) != heap) continue;
        json.write_key("Type ", type).open('{');
        write_flags(json, types.flags(type),
                    {"DEVICE_LOCAL", "HOST_VISIBLE", "HOST_COHERENT", "HOST_CACHED", "LAZILY_ALLOCATED",
                     "PROTECTED", "DEVICE_COHERENT_AMD", "DEVICE_UNCACHED_AMD"});
        write_statistics(json, "Stats", statistics.types[type]);
        json.close('}');
    }
    json.close('}');
    json.close('}');
}

Result<Owned<char>> dump_context(Context& context, DumpDetail level) {
    Core& core = context.core;
    core.refresh_budgets();
    const DetailedStatistics statistics = compute_detailed_statistics(core, {});

    JsonWriter json(context.get_host());
    json.open('{');
    write_general(json, context);
    write_statistics(json, "Total", statistics.total);
    json.write_key("MemoryInfo").open('{');
    for (std::uint32_t heap = 0; heap < core.settings.types.properties().memoryHeapCount; ++heap)
        write_heap(json, core, statistics, heap);
    json.close('}');
    if (level == DumpDetail::allocations) ASHLAR_TRY(write_pools(json, context));
    json.close('}');
    return json.finish();
}

}  // namespace
}  // namespace detail

Result<Owned<char>> json_dump(const Allocator& allocator, DumpDetail detail) {
    return detail::dump_context(allocator.context(), detail);
}

}  // namespace ashlar
