// The emulation layer's functions of physical devices, including vkCreateDevice.
#include "emulation/backing_types.hpp"
#include "emulation/entry_points.hpp"
#include "layout/queries.hpp"

#include <cstdio>

namespace ashlar::tools::emulation {
namespace {

using layer::find_in_chain;
using layer::find_in_output_chain;
using layer::get_next_instance;

constexpr std::string_view budget_extension = VK_EXT_MEMORY_BUDGET_EXTENSION_NAME;

const DeviceLayout& get_layout() { return Emulation::get_singleton().layout; }

void emulate_properties(VkPhysicalDeviceProperties& properties) {
    const DeviceLayout& layout = get_layout();
    properties.deviceType = layout.device_type;
    // The real name stays, since programs select devices and driver workarounds by it.
    const std::string name = std::format("{} as {}", +properties.deviceName, layout.name);
    properties.deviceName[name.copy(properties.deviceName, VK_MAX_PHYSICAL_DEVICE_NAME_SIZE - 1)] = '\0';

    VkPhysicalDeviceLimits& limits = properties.limits;
    limits.bufferImageGranularity = layout.limits.buffer_image_granularity;
    limits.nonCoherentAtomSize = layout.limits.non_coherent_atom_size;
    limits.maxMemoryAllocationCount = static_cast<std::uint32_t>(layout.limits.max_memory_allocation_count);
    limits.minMemoryMapAlignment = layout.limits.min_memory_map_alignment;
    // Descriptors reach the real driver unchanged, so its limits hold too.
    limits.minUniformBufferOffsetAlignment =
        std::max(limits.minUniformBufferOffsetAlignment, layout.limits.min_uniform_buffer_offset_alignment);
    limits.minStorageBufferOffsetAlignment =
        std::max(limits.minStorageBufferOffsetAlignment, layout.limits.min_storage_buffer_offset_alignment);
}

void get_properties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties* output) {
    get_next_instance(gpu).GetPhysicalDeviceProperties(gpu, output);
    emulate_properties(*output);
}

template <auto next>
void get_properties2(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2* output) {
    (get_next_instance(gpu).*next)(gpu, output);
    emulate_properties(output->properties);
    const auto set_max_size = [](auto* properties) {
        if (properties) properties->maxMemoryAllocationSize = get_layout().limits.max_memory_allocation_size;
    };
    set_max_size(find_in_output_chain<VkPhysicalDeviceMaintenance3Properties>(
        output->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES));
    set_max_size(find_in_output_chain<VkPhysicalDeviceVulkan11Properties>(
        output->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES));
}

void get_memory_properties(VkPhysicalDevice, VkPhysicalDeviceMemoryProperties* output) {
    *output = get_layout().get_memory_properties();
}

void get_memory_properties2(VkPhysicalDevice gpu, VkPhysicalDeviceMemoryProperties2* output) {
    get_memory_properties(gpu, &output->memoryProperties);
    if (auto* budgets = find_in_output_chain<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(
            output->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT)) {
        const std::scoped_lock lock(layer::get_layer_mutex());
        Emulation::get_singleton().write_budgets(*budgets);
    }
}

VkResult enumerate_extensions(VkPhysicalDevice gpu, const char* layer, std::uint32_t* count,
                              VkExtensionProperties* output) {
    const auto enumerate = get_next_instance(gpu).EnumerateDeviceExtensionProperties;
    if (layer && *layer) return enumerate(gpu, layer, count, output);

    std::uint32_t real_count = 0;
    if (const VkResult failure = enumerate(gpu, nullptr, &real_count, nullptr)) return failure;
    std::vector<VkExtensionProperties> extensions(real_count);
    if (const VkResult result = enumerate(gpu, nullptr, &real_count, extensions.data()); result < VK_SUCCESS)
        return result;
    extensions.resize(real_count);
    std::erase_if(extensions,
                  [](const VkExtensionProperties& each) { return each.extensionName == budget_extension; });
    extensions.push_back({VK_EXT_MEMORY_BUDGET_EXTENSION_NAME, VK_EXT_MEMORY_BUDGET_SPEC_VERSION});

    const auto total_count = static_cast<std::uint32_t>(extensions.size());
    *count = output ? std::min(*count, total_count) : total_count;
    if (output) std::copy_n(extensions.begin(), *count, output);
    return *count < total_count ? VK_INCOMPLETE : VK_SUCCESS;
}

DeviceLayout query_real_layout(VkPhysicalDevice gpu) {
    VkPhysicalDeviceProperties properties{};
    VkPhysicalDeviceMemoryProperties memory{};
    get_next_instance(gpu).GetPhysicalDeviceProperties(gpu, &properties);
    get_next_instance(gpu).GetPhysicalDeviceMemoryProperties(gpu, &memory);
    return make_layout(properties, memory);
}

EnabledFeatures get_memory_features(const VkDeviceCreateInfo& info) {
    const auto* protection = find_in_chain<VkPhysicalDeviceProtectedMemoryFeatures>(
        info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROTECTED_MEMORY_FEATURES);
    const auto* version_1_1 = find_in_chain<VkPhysicalDeviceVulkan11Features>(
        info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
    const auto* coherence = find_in_chain<VkPhysicalDeviceCoherentMemoryFeaturesAMD>(
        info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COHERENT_MEMORY_FEATURES_AMD);
    return {.protected_memory =
                (protection && protection->protectedMemory) || (version_1_1 && version_1_1->protectedMemory),
            .device_coherent_memory = coherence && coherence->deviceCoherentMemory};
}

/// Returns false, after printing the cause, if `action` throws.
bool run_and_print_error(const auto& action) {
    try {
        action();
        return true;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "ashlar: the emulation layer can't start: %s\n", error.what());
        return false;
    }
}

}  // namespace
}  // namespace ashlar::tools::emulation

namespace ashlar::tools::layer {

bool initialize_layer() { return emulation::run_and_print_error(emulation::Emulation::get_singleton); }

VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* callbacks, VkDevice* device) {
    using namespace emulation;
    DeviceConfiguration configuration{.features = get_memory_features(*info),
                                      .real_layout = query_real_layout(gpu)};
    DeviceLayout& real = configuration.real_layout;
    ProcessLog* log = nullptr;
    {
        const std::scoped_lock lock(get_layer_mutex());
        if (!run_and_print_error([&] { log = &Emulation::get_singleton().open_log(); }))
            return VK_ERROR_INITIALIZATION_FAILED;
        if (log->statistics.rejection.get_view().empty()) log->statistics.real_device_name.assign(real.name);
        if (const auto types = select_backing_types(get_layout(), real, configuration.features); !types) {
            log->reject_layout(types.error());
            return VK_ERROR_INITIALIZATION_FAILED;
        }
    }

    std::vector<const char*> extensions(info->ppEnabledExtensionNames,
                                        info->ppEnabledExtensionNames + info->enabledExtensionCount);
    std::erase(extensions, budget_extension);  // The real driver may lack it.
    VkDeviceCreateInfo real_info = *info;
    real_info.enabledExtensionCount = static_cast<std::uint32_t>(extensions.size());
    real_info.ppEnabledExtensionNames = extensions.data();
    if (const VkResult failure = create_next_device(gpu, &real_info, callbacks, device)) return failure;

    // Real types with equal flags may accept different images, which only a device can tell.
    const NextDevice& next = get_next_device(*device);
    real.optimal_image_types = query_image_types(*device, next.CreateImage, next.GetImageMemoryRequirements,
                                                 next.DestroyImage, VK_IMAGE_USAGE_SAMPLED_BIT);
    configuration.backing_types = *select_backing_types(get_layout(), real, configuration.features);
    get_devices().add_state(*device, std::make_unique<EmulatedDevice>(next, *log, std::move(configuration)));
    return VK_SUCCESS;
}

void on_destroy_device(VkDevice device) { emulation::get_devices().extract_state(device); }

PFN_vkVoidFunction find_intercept(std::string_view name) {
    using namespace emulation;
    ASHLAR_INTERCEPT(GetPhysicalDeviceProperties, get_properties);
    ASHLAR_INTERCEPT(GetPhysicalDeviceProperties2,
                     get_properties2<&NextInstance::GetPhysicalDeviceProperties2>);
    ASHLAR_INTERCEPT(GetPhysicalDeviceProperties2KHR,
                     get_properties2<&NextInstance::GetPhysicalDeviceProperties2KHR>);
    ASHLAR_INTERCEPT(GetPhysicalDeviceMemoryProperties, get_memory_properties);
    ASHLAR_INTERCEPT(GetPhysicalDeviceMemoryProperties2, get_memory_properties2);
    ASHLAR_INTERCEPT(GetPhysicalDeviceMemoryProperties2KHR, get_memory_properties2);
    ASHLAR_INTERCEPT(EnumerateDeviceExtensionProperties, enumerate_extensions);
    return find_device_intercept(name);
}

}  // namespace ashlar::tools::layer
