// The recording layer's entry points. Each forwards its call unchanged, and notifies a `RecordedDevice`.
#include "layer/dispatch_map.hpp"
#include "layer/loader_interface.hpp"
#include "layer/recorded_device.hpp"
#include "layer/recording.hpp"

#include <span>

namespace ashlar::tools::layer {
namespace {

auto& get_devices() { return DispatchMap<RecordedDevice>::get_singleton(); }

VkResult allocate_memory(VkDevice device, const VkMemoryAllocateInfo* info,
                         const VkAllocationCallbacks* callbacks, VkDeviceMemory* output) {
    RecordedDevice& recorded = get_devices().get_state(device);
    const VkResult result = recorded.get_next().AllocateMemory(device, info, callbacks, output);
    if (result == VK_SUCCESS) recorded.on_allocate(*output, info->memoryTypeIndex);
    return result;
}

template <auto next, class Info, class Handle>
VkResult create_resource(VkDevice device, const Info* info, const VkAllocationCallbacks* callbacks,
                         Handle* output) {
    RecordedDevice& recorded = get_devices().get_state(device);
    const VkResult result = (recorded.get_next().*next)(device, info, callbacks, output);
    if (result == VK_SUCCESS) recorded.on_create(*output, *info);
    return result;
}

template <auto next, auto notify, class Handle>
void destroy_object(VkDevice device, Handle handle, const VkAllocationCallbacks* callbacks) {
    RecordedDevice& recorded = get_devices().get_state(device);
    (recorded.*notify)(handle);
    (recorded.get_next().*next)(device, handle, callbacks);
}

template <auto next, class Info, class Handle>
VkResult bind_memory(VkDevice device, Handle handle, VkDeviceMemory memory, VkDeviceSize offset) {
    RecordedDevice& recorded = get_devices().get_state(device);
    const VkResult result = (recorded.get_next().*next)(device, handle, memory, offset);
    if (result == VK_SUCCESS) recorded.on_bind(Info{{}, nullptr, handle, memory, offset});
    return result;
}

template <auto next, class Info>
VkResult bind_memory2(VkDevice device, std::uint32_t count, const Info* binds) {
    RecordedDevice& recorded = get_devices().get_state(device);
    const VkResult result = (recorded.get_next().*next)(device, count, binds);
    if (result != VK_SUCCESS) return result;
    for (const Info& bind : std::span(binds, count)) recorded.on_bind(bind);
    return result;
}

VkResult present_frame(VkQueue queue, const VkPresentInfoKHR* info) {
    {
        const std::scoped_lock lock(get_layer_mutex());
        Recording::get_singleton().end_frame();
    }
    return get_devices().get_state(queue).get_next().QueuePresentKHR(queue, info);
}

}  // namespace

bool initialize_layer() { return true; }

VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* callbacks, VkDevice* device) {
    const VkResult result = create_next_device(gpu, info, callbacks, device);
    if (result != VK_SUCCESS) return result;

    const NextInstance& instance = get_next_instance(gpu);
    VkPhysicalDeviceProperties properties{};
    VkPhysicalDeviceMemoryProperties memory{};
    instance.GetPhysicalDeviceProperties(gpu, &properties);
    instance.GetPhysicalDeviceMemoryProperties(gpu, &memory);
    get_devices().add_state(*device, std::make_unique<RecordedDevice>(get_next_device(*device), memory));
    // The first call registers a fork handler. Under the mutex, that could deadlock with a concurrent fork.
    Recording& recording = Recording::get_singleton();
    const std::scoped_lock lock(get_layer_mutex());
    recording.add_device(properties.deviceName);
    return result;
}

void on_destroy_device(VkDevice device) { get_devices().extract_state(device); }

PFN_vkVoidFunction find_intercept(std::string_view name) {
    ASHLAR_INTERCEPT(AllocateMemory, allocate_memory);
    ASHLAR_INTERCEPT(FreeMemory, destroy_object<&NextDevice::FreeMemory, &RecordedDevice::on_free>);
    ASHLAR_INTERCEPT_TEMPLATE(CreateBuffer, create_resource);
    ASHLAR_INTERCEPT_TEMPLATE(CreateImage, create_resource);
    ASHLAR_INTERCEPT(DestroyBuffer,
                     destroy_object<&NextDevice::DestroyBuffer, &RecordedDevice::on_destroy_buffer>);
    ASHLAR_INTERCEPT(DestroyImage,
                     destroy_object<&NextDevice::DestroyImage, &RecordedDevice::on_destroy_image>);
    ASHLAR_INTERCEPT(BindBufferMemory, bind_memory<&NextDevice::BindBufferMemory, VkBindBufferMemoryInfo>);
    ASHLAR_INTERCEPT(BindImageMemory, bind_memory<&NextDevice::BindImageMemory, VkBindImageMemoryInfo>);
    ASHLAR_INTERCEPT_TEMPLATE(BindBufferMemory2, bind_memory2);
    ASHLAR_INTERCEPT_TEMPLATE(BindBufferMemory2KHR, bind_memory2);
    ASHLAR_INTERCEPT_TEMPLATE(BindImageMemory2, bind_memory2);
    ASHLAR_INTERCEPT_TEMPLATE(BindImageMemory2KHR, bind_memory2);
    ASHLAR_INTERCEPT(QueuePresentKHR, present_frame);
    return nullptr;
}

}  // namespace ashlar::tools::layer
