// Construction and destruction of a `Context`, and the device queries that its settings need.
#include "vulkan_backend/context/context.hpp"

#include <algorithm>
#include <cstring>

namespace ashlar::detail {
namespace {

Result<bool> is_extension_supported(const Driver& driver, const HostMemory& host, const char* name) {
    const auto enumerate = driver.vk.vkEnumerateDeviceExtensionProperties;
    std::uint32_t count = 0;
    if (!enumerate || enumerate(driver.physical_device, nullptr, &count, nullptr) < 0) return false;
    HostArray<VkExtensionProperties> extensions(host);
    ASHLAR_TRY(extensions.reserve(count));
    while (extensions.size() < count) extensions.push_reserved({});
    if (enumerate(driver.physical_device, nullptr, &count, extensions.data()) < 0) return false;
    return std::any_of(extensions.begin(), extensions.end(), [&](const auto& extension) {
        return std::strcmp(extension.extensionName, name) == 0;
    });
}

/// Uses VK_EXT_tooling_info. The core function needs a 1.3 instance, which `api_version` does not prove:
/// programs often pass the device's version.
Result<bool> is_under_renderdoc(const Driver& driver, const HostMemory& host) {
    if (!driver.vk.vkGetPhysicalDeviceToolProperties) return false;
    if (!driver.features.tooling_info) {
        if (driver.api_version < VK_API_VERSION_1_3) return false;
        const Result<bool> is_supported =
            is_extension_supported(driver, host, VK_EXT_TOOLING_INFO_EXTENSION_NAME);
        if (!is_supported || !*is_supported) return is_supported;
    }
    std::array<VkPhysicalDeviceToolProperties, 8> tools;
    tools.fill({VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES});
    auto count = static_cast<std::uint32_t>(tools.size());
    if (driver.vk.vkGetPhysicalDeviceToolProperties(driver.physical_device, &count, tools.data()) < 0)
        return false;
    return std::any_of(tools.begin(), tools.begin() + count,
                       [](const auto& tool) { return std::strstr(tool.name, "RenderDoc") != nullptr; });
}

std::uint64_t query_max_allocation_size(const Driver& driver) {
    const auto limits = driver.get_properties<VkPhysicalDeviceMaintenance3Properties>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES);
    // The specification guarantees at least 1 GiB.
    return limits.maxMemoryAllocationSize != 0 ? limits.maxMemoryAllocationSize : gib;
}

std::uint64_t query_max_buffer_size(const Driver& driver) {
    if (driver.api_version < VK_API_VERSION_1_3 && !driver.features.maintenance4) return max_span_size;
    const auto limits = driver.get_properties<VkPhysicalDeviceMaintenance4Properties>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES);
    return limits.maxBufferSize != 0 ? (std::min)(limits.maxBufferSize, max_span_size) : max_span_size;
}

Settings read_settings(const AllocatorOptions& options, const Driver& driver, bool is_captured) {
    VkPhysicalDeviceProperties properties{};
    VkPhysicalDeviceMemoryProperties memory{};
    driver.vk.vkGetPhysicalDeviceProperties(driver.physical_device, &properties);
    driver.vk.vkGetPhysicalDeviceMemoryProperties(driver.physical_device, &memory);

    VkMemoryPropertyFlags disabled = 0;
    // VkMemoryAllocateInfo-memoryTypeIndex-01872, vkAllocateMemory-deviceCoherentMemory-02790
    if (!options.features.protected_memory) disabled |= VK_MEMORY_PROPERTY_PROTECTED_BIT;
    if (!options.features.device_coherent_memory) disabled |= VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
    if (options.policy.capture_mode || is_captured) disabled |= VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT;

    Settings settings{MemoryTypes(memory, properties.deviceType, disabled), options.policy};
    if (!settings.policy.algorithm.create) settings.policy.algorithm = tlsf_algorithm;
    settings.granularity = properties.limits.bufferImageGranularity;
    settings.atom_size = properties.limits.nonCoherentAtomSize;
    settings.max_allocation_size = query_max_allocation_size(driver);
    settings.max_memory_objects =
        (std::min)(properties.limits.maxMemoryAllocationCount, options.policy.max_memory_objects);
    settings.margin = options.checks.margin;
    settings.has_priorities = options.features.memory_priority && options.policy.priority_blocks;
    settings.reports_budgets = options.features.memory_budget;
    settings.is_shared_by_threads = !options.externally_synchronized;
    return settings;
}

std::uint32_t get_exported_types(const AllocatorOptions& options) {
    std::uint32_t types = 0;
    for (std::uint32_t type = 0; type < VK_MAX_MEMORY_TYPES; ++type)
        types |= std::uint32_t{options.export_types[type] != 0} << type;
    return types;
}

template <class Fields, class Field, class Value>
Fields copy_with_field(Fields fields, Field Fields::* field, Value value) {
    fields.*field = value;
    return fields;
}

}  // namespace

Result<Context*> Context::create(const AllocatorOptions& options) {
    if (options.timelines == 0 || options.timelines > max_timelines)
        return make_failure(Error::bad_timeline, "timelines is {}, and must be from 1 to {}",
                            options.timelines, max_timelines);
    Driver driver{{},      options.physical_device, options.device,
                  nullptr, options.api_version,     options.features};
    const Result<Functions> functions = load_functions(options, driver.api_version);
    ASHLAR_TRY(functions);
    driver.vk = *functions;
    driver.max_buffer_size = query_max_buffer_size(driver);

    const HostMemory host = to_host_memory(options.host_callbacks, options.host_memory);
    const Result<bool> is_captured = is_under_renderdoc(driver, host);
    ASHLAR_TRY(is_captured);
    auto* context = host.create<Context>(options, driver, read_settings(options, driver, *is_captured));
    if (!context) return Error::out_of_host_memory;
    if (const Status status = context->core.start(); !status) {
        context->release_reference();
        return status.error();
    }
    context->core.refresh_budgets();
    return context;
}

Context::Context(const AllocatorOptions& options, const Driver& loaded_driver, const Settings& settings)
    : host_callbacks_(options.host_callbacks ? std::optional(*options.host_callbacks) : std::nullopt),
      driver(
          copy_with_field(loaded_driver, &Driver::callbacks, host_callbacks_ ? &*host_callbacks_ : nullptr)),
      events(options),
      checks(options.checks),
      records_origins(options.record_origins),
      has_observers(events.has_allocation_hooks() || events.has_listeners() || records_origins ||
                    checks.canaries || checks.fill),
      is_instrumented(has_observers),
      destruction(options.destruction),
      default_queue_family(options.queue_family),
      exported_types(get_exported_types(options)),
      core(copy_with_field(settings, &Settings::host, to_host_memory(driver.callbacks, options.host_memory)),
           memory),
      memory(driver, core.settings, events, options),
      epochs(core, options.timelines) {}

Context::~Context() {
    for (TagState* tag = first_tag.load(); tag;) get_host().destroy(std::exchange(tag, tag->next.load()));
}

void Context::release_reference() {
    if (!reference_count_.release()) return;
    const std::optional<VkAllocationCallbacks> callbacks = host_callbacks_;
    to_host_memory(callbacks ? &*callbacks : nullptr, get_host()).destroy(this);
}

}  // namespace ashlar::detail
