// Function lookup and physical device queries.
#include "simulated/entry_points.hpp"
#include "simulated/resources.hpp"

namespace ashlar::tools::simulated {
namespace {

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice device, const char* name) {
    const auto& functions = from_handle(device).functions;
    const auto found = functions.find(name);
    return found != functions.end() && found->second.device_level ? found->second.address : nullptr;
}

template <std::size_t capacity>
void set_text(char (&field)[capacity], std::string_view text) {
    field[text.copy(field, capacity - 1)] = '\0';
}

void get_properties(Driver& driver, VkPhysicalDeviceProperties* properties) {
    *properties = {.apiVersion = driver.options.api_version, .deviceType = driver.layout.device_type};
    set_text(properties->deviceName, driver.layout.name);
    const DeviceLimits& from = driver.layout.limits;
    VkPhysicalDeviceLimits& to = properties->limits;
    to.bufferImageGranularity = from.buffer_image_granularity;
    to.nonCoherentAtomSize = from.non_coherent_atom_size;
    to.maxMemoryAllocationCount = static_cast<std::uint32_t>(from.max_memory_allocation_count);
    to.minMemoryMapAlignment = static_cast<std::size_t>(from.min_memory_map_alignment);
    to.minUniformBufferOffsetAlignment = from.min_uniform_buffer_offset_alignment;
    to.minStorageBufferOffsetAlignment = from.min_storage_buffer_offset_alignment;
    to.minTexelBufferOffsetAlignment = driver.options.descriptor_buffer_alignment;
    to.optimalBufferCopyOffsetAlignment = to.optimalBufferCopyRowPitchAlignment = 1;
    to.maxImageDimension1D = to.maxImageDimension2D = to.maxImageDimension3D = max_image_dimension;
    to.maxImageDimensionCube = max_image_dimension;
    to.maxImageArrayLayers = max_image_layers;
    to.maxUniformBufferRange = 65536;
    to.maxStorageBufferRange = UINT32_MAX;
    to.sparseAddressSpaceSize = driver.features.sparse_binding ? 1024 * gib : 0;
}

void get_properties2(Driver& driver, VkPhysicalDeviceProperties2* out) {
    get_properties(driver, &out->properties);
    const VkDeviceSize max_allocation = driver.layout.limits.max_memory_allocation_size;
    if (auto* limits = find_in_chain<VkPhysicalDeviceMaintenance3Properties>(
            *out, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES)) {
        limits->maxMemoryAllocationSize = max_allocation;
    }
    if (auto* limits = find_in_chain<VkPhysicalDeviceVulkan11Properties>(
            *out, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES)) {
        limits->maxMemoryAllocationSize = max_allocation;
    }
    if (auto* limits = find_in_chain<VkPhysicalDeviceMaintenance4Properties>(
            *out, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES)) {
        limits->maxBufferSize = driver.options.max_buffer_size;
    }
    if (auto* limits = find_in_chain<VkPhysicalDeviceVulkan13Properties>(
            *out, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES)) {
        limits->maxBufferSize = driver.options.max_buffer_size;
    }
    if (auto* limits = find_in_chain<VkPhysicalDeviceExternalMemoryHostPropertiesEXT>(
            *out, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT)) {
        limits->minImportedHostPointerAlignment = driver.options.host_pointer_alignment;
    }
    if (auto* limits = find_in_chain<VkPhysicalDeviceRayTracingPipelinePropertiesKHR>(
            *out, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR)) {
        limits->shaderGroupBaseAlignment = 64;
    }
    if (auto* limits = find_in_chain<VkPhysicalDeviceDescriptorBufferPropertiesEXT>(
            *out, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT)) {
        limits->descriptorBufferOffsetAlignment = 256;
    }
    if (auto* limits = find_in_chain<DescriptorHeapAlignments>(*out, descriptor_heap_properties_type)) {
        limits->samplerHeapAlignment = limits->resourceHeapAlignment =
            driver.options.descriptor_heap_alignment;
    }
}

void get_memory_properties(Driver& driver, VkPhysicalDeviceMemoryProperties* out) {
    *out = driver.memory_properties;
}

void get_memory_properties2(Driver& driver, VkPhysicalDeviceMemoryProperties2* out) {
    out->memoryProperties = driver.memory_properties;
    auto* budgets = find_in_chain<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(
        *out, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
    if (!budgets ||
        !driver.check(driver.features.memory_budget, "VkPhysicalDeviceMemoryProperties2-pNext-pNext",
                      "VK_EXT_memory_budget is not enabled")) {
        return;
    }
    for (std::uint32_t heap = 0; heap < VK_MAX_MEMORY_HEAPS; ++heap) {
        HeapBudget reported{driver.memory_properties.memoryHeaps[heap].size, driver.committed[heap]};
        if (driver.budget_hook && heap < driver.layout.heaps.size()) driver.budget_hook(heap, reported);
        budgets->heapBudget[heap] = reported.budget;
        budgets->heapUsage[heap] = reported.usage;
    }
}

void get_queue_families(Driver& driver, std::uint32_t* count, VkQueueFamilyProperties* families) {
    const auto& granularity = driver.options.transfer_queue_granularity;
    const std::uint32_t family_count = granularity ? 2 : 1;
    *count = families ? std::min(*count, family_count) : family_count;
    if (!families || *count == 0) return;
    if (granularity && *count == 2)
        families[1] = {.queueFlags = VK_QUEUE_TRANSFER_BIT,
                       .queueCount = 1,
                       .minImageTransferGranularity = *granularity};
    VkQueueFlags flags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;
    if (driver.features.sparse_binding) flags |= VK_QUEUE_SPARSE_BINDING_BIT;
    if (driver.features.protected_memory) flags |= VK_QUEUE_PROTECTED_BIT;
    *families = {.queueFlags = flags, .queueCount = 1, .minImageTransferGranularity = {1, 1, 1}};
}

void get_format_properties(Driver&, VkFormat format, VkFormatProperties* properties) {
    *properties = {};
    const std::vector<Plane> planes = get_format_planes(format);
    if (planes.empty()) return;
    VkFormatFeatureFlags flags = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_TRANSFER_SRC_BIT |
                                 VK_FORMAT_FEATURE_TRANSFER_DST_BIT;
    if (planes[0].aspect == VK_IMAGE_ASPECT_PLANE_0_BIT) {
        flags |= VK_FORMAT_FEATURE_DISJOINT_BIT;
    } else if (planes[0].aspect != VK_IMAGE_ASPECT_COLOR_BIT) {
        flags |= VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;
    } else if (planes[0].block_extent == 1) {
        flags |= VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
    }
    properties->linearTilingFeatures = properties->optimalTilingFeatures = flags;
}

void get_format_properties2(Driver& driver, VkFormat format, VkFormatProperties2* out) {
    get_format_properties(driver, format, &out->formatProperties);
}

VkResult get_image_format_properties(Driver& driver, VkFormat format, VkImageType type, VkImageTiling,
                                     VkImageUsageFlags, VkImageCreateFlags, VkImageFormatProperties* out) {
    *out = {};
    if (const VkResult failure = driver.inject_failure()) return failure;
    if (get_format_planes(format).empty()) return VK_ERROR_FORMAT_NOT_SUPPORTED;
    const bool volume = type == VK_IMAGE_TYPE_3D;
    *out = {.maxExtent = {max_image_dimension, type == VK_IMAGE_TYPE_1D ? 1 : max_image_dimension,
                          volume ? max_image_dimension : 1},
            .maxMipLevels = std::bit_width(max_image_dimension),
            .maxArrayLayers = volume ? 1 : max_image_layers,
            .sampleCounts = 2 * VK_SAMPLE_COUNT_8_BIT - 1,
            .maxResourceSize = 1024 * gib};
    return VK_SUCCESS;
}

VkResult get_tools(Driver& driver, std::uint32_t* count, VkPhysicalDeviceToolProperties* tools) {
    if (const VkResult failure = driver.inject_failure()) return failure;
    const bool attached = driver.options.report_renderdoc;
    if (attached && tools && *count == 0) return VK_INCOMPLETE;
    *count = attached;
    if (attached && tools) {
        set_text(tools->name, "RenderDoc");
        set_text(tools->version, "1.0");
        set_text(tools->description, "Simulated capture tool");
        set_text(tools->layer, "VK_LAYER_RENDERDOC_Capture");
        tools->purposes = VK_TOOL_PURPOSE_TRACING_BIT;
    }
    return VK_SUCCESS;
}

VkResult get_tools_on_old_instance(Driver& driver, std::uint32_t* count,
                                   VkPhysicalDeviceToolProperties* tools) {
    driver.check(false, "instance-api-version", "the core function needs a Vulkan 1.3 instance");
    return get_tools(driver, count, tools);
}

/// Lists only the extension that may be used without being enabled.
VkResult enumerate_extensions(Driver& driver, const char*, std::uint32_t* count,
                              VkExtensionProperties* extensions) {
    if (const VkResult failure = driver.inject_failure()) return failure;
    const bool is_supported = driver.features.tooling_info;
    if (is_supported && extensions && *count == 0) return VK_INCOMPLETE;
    *count = is_supported;
    if (is_supported && extensions) *extensions = {VK_EXT_TOOLING_INFO_EXTENSION_NAME, 1};
    return VK_SUCCESS;
}

}  // namespace

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_proc_addr(VkInstance instance, const char* name) {
    if (name == std::string_view("vkGetInstanceProcAddr")) {
        return reinterpret_cast<PFN_vkVoidFunction>(get_instance_proc_addr);
    }
    if (!instance) return nullptr;
    const auto& functions = from_handle(instance).functions;
    const auto found = functions.find(name);
    return found != functions.end() ? found->second.address : nullptr;
}

void register_physical_device(Driver& driver) {
    const EnabledFeatures& features = driver.features;
    driver.functions["vkGetDeviceProcAddr"] = {reinterpret_cast<PFN_vkVoidFunction>(get_device_proc_addr),
                                               true};
    ASHLAR_REGISTER(vkGetPhysicalDeviceProperties, get_properties);
    ASHLAR_REGISTER(vkGetPhysicalDeviceMemoryProperties, get_memory_properties);
    ASHLAR_REGISTER(vkGetPhysicalDeviceQueueFamilyProperties, get_queue_families);
    ASHLAR_REGISTER(vkEnumerateDeviceExtensionProperties, enumerate_extensions);
    ASHLAR_REGISTER(vkGetPhysicalDeviceFormatProperties, get_format_properties);
    ASHLAR_REGISTER(vkGetPhysicalDeviceImageFormatProperties, get_image_format_properties);

    // These extensions depend on VK_KHR_get_physical_device_properties2.
    const Availability version_1_1{VK_API_VERSION_1_1, features.memory_budget || features.memory_priority ||
                                                           features.buffer_device_address ||
                                                           features.external_memory_fd};
    ASHLAR_REGISTER_IF(vkGetPhysicalDeviceProperties2, get_properties2, version_1_1);
    ASHLAR_REGISTER_IF(vkGetPhysicalDeviceMemoryProperties2, get_memory_properties2, version_1_1);
    ASHLAR_REGISTER_IF(vkGetPhysicalDeviceFormatProperties2, get_format_properties2, version_1_1);

    const Availability tooling{VK_API_VERSION_1_3, features.tooling_info, "EXT"};
    ASHLAR_REGISTER_IF(vkGetPhysicalDeviceToolProperties, get_tools, tooling);
    if (features.tooling_info && driver.supports_version(tooling.version)) {
        driver.functions["vkGetPhysicalDeviceToolPropertiesEXT"] =
            driver.functions.at("vkGetPhysicalDeviceToolProperties");
    }
    if (driver.supports_version(tooling.version) &&
        driver.options.instance_api_version.value_or(tooling.version) < tooling.version) {
        ASHLAR_REGISTER(vkGetPhysicalDeviceToolProperties, get_tools_on_old_instance);
    }
}

}  // namespace ashlar::tools::simulated
