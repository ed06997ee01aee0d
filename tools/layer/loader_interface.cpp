#include "layer/loader_interface.hpp"

#include "layer/chain.hpp"
#include "layer/dispatch_map.hpp"

#include <vulkan/vk_layer.h>

namespace ashlar::tools::layer {
namespace {

auto& get_next_instances() { return DispatchMap<NextInstance>::get_singleton(); }
auto& get_next_devices() { return DispatchMap<NextDevice>::get_singleton(); }

/// Removes this layer's link from the loader's list in a create info's `pNext` chain.
template <class LoaderInfo>
auto pop_layer_link(const void* chain, VkStructureType type) {
    const auto* info = find_in_chain<LoaderInfo>(chain, type);
    while (info->function != VK_LAYER_LINK_INFO) info = find_in_chain<LoaderInfo>(info->pNext, type);
    const auto link = *info->u.pLayerInfo;
    const_cast<LoaderInfo*>(info)->u.pLayerInfo = link.pNext;
    return link;
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* callbacks,
                         VkInstance* instance) {
    if (!initialize_layer()) return VK_ERROR_INITIALIZATION_FAILED;
    const auto get_next =
        pop_layer_link<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
            .pfnNextGetInstanceProcAddr;
    const auto create = reinterpret_cast<PFN_vkCreateInstance>(get_next(nullptr, "vkCreateInstance"));
    const VkResult result = create(info, callbacks, instance);
    if (result == VK_SUCCESS)
        get_next_instances().add_state(*instance, std::make_unique<NextInstance>(*instance, get_next));
    return result;
}

void destroy_instance(VkInstance instance, const VkAllocationCallbacks* callbacks) {
    if (instance) get_next_instances().extract_state(instance)->DestroyInstance(instance, callbacks);
}

void destroy_device(VkDevice device, const VkAllocationCallbacks* callbacks) {
    if (!device) return;
    on_destroy_device(device);
    get_next_devices().extract_state(device)->DestroyDevice(device, callbacks);
}

PFN_vkVoidFunction select_function(std::string_view name, PFN_vkVoidFunction next) {
    if (!next) return nullptr;  // Programs test for null to detect unsupported functions.
    const PFN_vkVoidFunction intercept = find_intercept(name);
    return intercept ? intercept : next;
}

PFN_vkVoidFunction get_device_proc_addr(VkDevice device, const char* function_name) {
    const std::string_view name = function_name;
    ASHLAR_INTERCEPT(GetDeviceProcAddr, get_device_proc_addr);
    ASHLAR_INTERCEPT(DestroyDevice, destroy_device);
    return select_function(name, get_next_device(device).get_function(function_name));
}

PFN_vkVoidFunction get_instance_proc_addr(VkInstance instance, const char* function_name) {
    const std::string_view name = function_name;
    ASHLAR_INTERCEPT(GetInstanceProcAddr, get_instance_proc_addr);
    ASHLAR_INTERCEPT(GetDeviceProcAddr, get_device_proc_addr);
    ASHLAR_INTERCEPT(CreateInstance, create_instance);
    ASHLAR_INTERCEPT(DestroyInstance, destroy_instance);
    ASHLAR_INTERCEPT(CreateDevice, create_device);
    if (!instance) return nullptr;
    return select_function(name, get_next_instances().get_state(instance).get_function(function_name));
}

}  // namespace

const NextInstance& get_next_instance(VkPhysicalDevice gpu) { return get_next_instances().get_state(gpu); }
const NextDevice& get_next_device(VkDevice device) { return get_next_devices().get_state(device); }

VkResult create_next_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info,
                            const VkAllocationCallbacks* callbacks, VkDevice* device) {
    const auto link =
        pop_layer_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const auto create = reinterpret_cast<PFN_vkCreateDevice>(
        link.pfnNextGetInstanceProcAddr(get_next_instance(gpu).handle, "vkCreateDevice"));
    const VkResult result = create(gpu, info, callbacks, device);
    if (result == VK_SUCCESS)
        get_next_devices().add_state(*device,
                                     std::make_unique<NextDevice>(*device, link.pfnNextGetDeviceProcAddr));
    return result;
}

}  // namespace ashlar::tools::layer

// NOLINTBEGIN(readability-identifier-naming): vk_layer.h declares this function and its parameter.
extern "C" [[gnu::visibility("default")]] VkResult vkNegotiateLoaderLayerInterfaceVersion(
    VkNegotiateLayerInterface* pVersionStruct) {
    constexpr std::uint32_t version = 2;
    if (pVersionStruct->loaderLayerInterfaceVersion < version) return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = version;
    pVersionStruct->pfnGetInstanceProcAddr = ashlar::tools::layer::get_instance_proc_addr;
    pVersionStruct->pfnGetDeviceProcAddr = ashlar::tools::layer::get_device_proc_addr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
    return VK_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
