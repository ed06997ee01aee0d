// The emulation layer's functions of devices and queues.
#include "emulation/entry_points.hpp"

namespace ashlar::tools::emulation {
namespace {

using layer::NextDevice;

EmulatedDevice& get_device(const void* handle) { return get_devices().get_state(handle); }

template <class Handle>
constexpr VkObjectType object_type =
    std::is_same_v<Handle, VkImage> ? VK_OBJECT_TYPE_IMAGE : VK_OBJECT_TYPE_BUFFER;

VkResult allocate_memory(VkDevice device, const VkMemoryAllocateInfo* info,
                         const VkAllocationCallbacks* callbacks, VkDeviceMemory* memory) {
    return get_device(device).allocate_memory(*info, callbacks, memory);
}

void free_memory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* callbacks) {
    get_device(device).free_memory(memory, callbacks);
}

/// As on the simulated device, lazily allocated memory commits nothing. Its real type is not lazy.
void get_commitment(VkDevice, VkDeviceMemory, VkDeviceSize* bytes) { *bytes = 0; }

VkResult map_memory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                    VkMemoryMapFlags flags, void** pointer) {
    EmulatedDevice& emulated = get_device(device);
    return emulated.map_memory(memory, offset, size, flags, pointer, [&] {
        return emulated.next.MapMemory(device, memory, offset, size, flags, pointer);
    });
}

void unmap_memory(VkDevice device, VkDeviceMemory memory) {
    EmulatedDevice& emulated = get_device(device);
    emulated.unmap_memory(memory, [&] {
        emulated.next.UnmapMemory(device, memory);
        return VK_SUCCESS;
    });
}

/// The real memory is coherent, so the driver needs neither call.
template <Call call>
VkResult synchronize_ranges(VkDevice device, std::uint32_t count, const VkMappedMemoryRange* ranges) {
    get_device(device).synchronize_ranges(call, {ranges, count});
    return VK_SUCCESS;
}

template <auto next, class Info, class Handle>
VkResult create_resource(VkDevice device, const Info* info, const VkAllocationCallbacks* callbacks,
                         Handle* handle) {
    EmulatedDevice& emulated = get_device(device);
    const VkResult result = (emulated.next.*next)(device, info, callbacks, handle);
    if (result == VK_SUCCESS)
        emulated.on_create(object_type<Handle>, std::bit_cast<std::uint64_t>(*handle), get_traits(*info));
    return result;
}

template <auto next, class Handle>
void destroy_resource(VkDevice device, Handle handle, const VkAllocationCallbacks* callbacks) {
    EmulatedDevice& emulated = get_device(device);
    emulated.on_destroy(object_type<Handle>, std::bit_cast<std::uint64_t>(handle));
    (emulated.next.*next)(device, handle, callbacks);
}

template <auto next, class Handle>
VkResult bind_resource(VkDevice device, Handle handle, VkDeviceMemory memory, VkDeviceSize offset) {
    using Bind =
        std::conditional_t<std::is_same_v<Handle, VkImage>, VkBindImageMemoryInfo, VkBindBufferMemoryInfo>;
    const Bind bind{{}, nullptr, handle, memory, offset};
    EmulatedDevice& emulated = get_device(device);
    return emulated.bind_resources<Bind>(
        {&bind, 1}, [&] { return (emulated.next.*next)(device, handle, memory, offset); });
}

template <auto next, class Bind>
VkResult bind_resources(VkDevice device, std::uint32_t count, const Bind* binds) {
    EmulatedDevice& emulated = get_device(device);
    return emulated.bind_resources<Bind>({binds, count},
                                         [&] { return (emulated.next.*next)(device, count, binds); });
}

VkResult bind_sparse_resources(VkQueue queue, std::uint32_t count, const VkBindSparseInfo* batches,
                               VkFence fence) {
    EmulatedDevice& emulated = get_device(queue);
    if (!emulated.check_sparse_binds({batches, count})) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    return emulated.next.QueueBindSparse(queue, count, batches, fence);
}

/// The traits of the resource that a requirements query identifies by `subject`.
template <class Subject>
ResourceTraits get_subject_traits(EmulatedDevice& emulated, Subject subject) {
    if constexpr (requires { subject->pCreateInfo; })
        return get_traits(*subject->pCreateInfo);
    else if constexpr (requires { subject->buffer; })
        return get_subject_traits(emulated, subject->buffer);
    else if constexpr (requires { subject->image; })
        return get_subject_traits(emulated, subject->image);
    else
        return emulated.find_traits(object_type<Subject>, std::bit_cast<std::uint64_t>(subject));
}

VkMemoryRequirements& get_base_requirements(VkMemoryRequirements& output) { return output; }
VkMemoryRequirements& get_base_requirements(VkMemoryRequirements2& output) {
    return output.memoryRequirements;
}

template <auto next, class Subject, class Output>
void get_requirements(VkDevice device, Subject subject, Output* output) {
    EmulatedDevice& emulated = get_device(device);
    (emulated.next.*next)(device, subject, output);
    emulated.emulate_requirements(get_subject_traits(emulated, subject), get_base_requirements(*output));
}

VkResult get_video_requirements(VkDevice device, VkVideoSessionKHR session, std::uint32_t* count,
                                VkVideoSessionMemoryRequirementsKHR* outputs) {
    EmulatedDevice& emulated = get_device(device);
    const VkResult result =
        emulated.next.GetVideoSessionMemoryRequirementsKHR(device, session, count, outputs);
    for (auto& output : std::span(outputs, outputs && result >= VK_SUCCESS ? *count : 0))
        emulated.emulate_requirements({}, output.memoryRequirements);
    return result;
}

template <auto next, class Source, class Output>
VkResult get_import_properties(VkDevice device, VkExternalMemoryHandleTypeFlagBits type, Source source,
                               Output* output) {
    EmulatedDevice& emulated = get_device(device);
    const VkResult result = (emulated.next.*next)(device, type, source, output);
    // Accesses through an imported host pointer would bypass a `HostCache`.
    const VkMemoryPropertyFlags flags =
        std::is_pointer_v<Source> ? VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : VkMemoryPropertyFlagBits{};
    if (result == VK_SUCCESS) {
        output->memoryTypeBits = emulated.to_emulated_types(output->memoryTypeBits) &
                                 emulated.layout.get_linear_types() &
                                 emulated.layout.get_types_with_flags(flags);
    }
    return result;
}

template <auto next, class Info>
VkResult set_debug_name(VkDevice device, const Info* info) {
    EmulatedDevice& emulated = get_device(device);
    // VkDebugReportObjectTypeEXT has VkObjectType's values for core objects.
    if constexpr (requires { info->objectHandle; })
        emulated.set_debug_name(info->objectType, info->objectHandle, info->pObjectName);
    else
        emulated.set_debug_name(static_cast<VkObjectType>(info->objectType), info->object, info->pObjectName);
    return emulated.next.*next ? (emulated.next.*next)(device, info) : VK_SUCCESS;
}

template <auto next, class... Args>
VkResult create_swapchains(VkDevice device, Args... args) {
    EmulatedDevice& emulated = get_device(device);
    const VkResult result = (emulated.next.*next)(device, args...);
    if (result == VK_SUCCESS) emulated.on_create_swapchain();
    return result;
}

template <auto next, class... Args>
VkResult forward_queue_operation(VkQueue queue, Args... args) {
    EmulatedDevice& emulated = get_device(queue);
    emulated.on_queue_operation(std::is_same_v<decltype(next), decltype(&NextDevice::QueuePresentKHR)>);
    return (emulated.next.*next)(queue, args...);
}

// The program and the driver may be newer than the headers of this build, which then lack these functions.
// `Name` is the type of a lambda that returns the function's name.

/// VkMemoryMapInfo. VkMemoryUnmapInfo has its members up to `memory`.
struct MemoryMapInfo {
    VkStructureType sType;
    const void* pNext;
    VkFlags flags;
    VkDeviceMemory memory;
    VkDeviceSize offset;
    VkDeviceSize size;
};

template <class Name, class Result, class... Args>
Result call_next(const EmulatedDevice& emulated, Args... args) {
    return reinterpret_cast<Result (*)(VkDevice, Args...)>(emulated.next.get_function(Name{}()))(
        emulated.next.handle, args...);
}

template <class Name>
VkResult map_memory2(VkDevice device, const MemoryMapInfo* info, void** pointer) {
    EmulatedDevice& emulated = get_device(device);
    return emulated.map_memory(info->memory, info->offset, info->size, info->flags, pointer,
                               [&] { return call_next<Name, VkResult>(emulated, info, pointer); });
}

template <class Name>
VkResult unmap_memory2(VkDevice device, const MemoryMapInfo* info) {
    EmulatedDevice& emulated = get_device(device);
    return emulated.unmap_memory(info->memory, [&] { return call_next<Name, VkResult>(emulated, info); });
}

/// For objects that are neither buffers nor images. They accept the types that buffers do.
template <class Name>
void get_other_requirements(VkDevice device, const void* info, VkMemoryRequirements2* output) {
    EmulatedDevice& emulated = get_device(device);
    call_next<Name, void>(emulated, info, output);
    emulated.emulate_requirements({}, output->memoryRequirements);
}

// NOLINTBEGIN(bugprone-macro-parentheses): a template name can't be in parentheses
#define ASHLAR_INTERCEPT_BY_NAME(function, implementation) \
    if (name == "vk" #function)                            \
    return reinterpret_cast<PFN_vkVoidFunction>(&implementation<decltype([] { return "vk" #function; })>)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace

PFN_vkVoidFunction find_device_intercept(std::string_view name) {
    ASHLAR_INTERCEPT(AllocateMemory, allocate_memory);
    ASHLAR_INTERCEPT(FreeMemory, free_memory);
    ASHLAR_INTERCEPT(GetDeviceMemoryCommitment, get_commitment);
    ASHLAR_INTERCEPT(MapMemory, map_memory);
    ASHLAR_INTERCEPT(UnmapMemory, unmap_memory);
    ASHLAR_INTERCEPT_BY_NAME(MapMemory2, map_memory2);
    ASHLAR_INTERCEPT_BY_NAME(MapMemory2KHR, map_memory2);
    ASHLAR_INTERCEPT_BY_NAME(UnmapMemory2, unmap_memory2);
    ASHLAR_INTERCEPT_BY_NAME(UnmapMemory2KHR, unmap_memory2);
    ASHLAR_INTERCEPT(FlushMappedMemoryRanges, synchronize_ranges<flush_call>);
    ASHLAR_INTERCEPT(InvalidateMappedMemoryRanges, synchronize_ranges<invalidate_call>);

    ASHLAR_INTERCEPT_TEMPLATE(CreateBuffer, create_resource);
    ASHLAR_INTERCEPT_TEMPLATE(CreateImage, create_resource);
    ASHLAR_INTERCEPT_TEMPLATE(DestroyBuffer, destroy_resource);
    ASHLAR_INTERCEPT_TEMPLATE(DestroyImage, destroy_resource);
    ASHLAR_INTERCEPT_TEMPLATE(BindBufferMemory, bind_resource);
    ASHLAR_INTERCEPT_TEMPLATE(BindImageMemory, bind_resource);
    ASHLAR_INTERCEPT_TEMPLATE(BindBufferMemory2, bind_resources);
    ASHLAR_INTERCEPT_TEMPLATE(BindBufferMemory2KHR, bind_resources);
    ASHLAR_INTERCEPT_TEMPLATE(BindImageMemory2, bind_resources);
    ASHLAR_INTERCEPT_TEMPLATE(BindImageMemory2KHR, bind_resources);
    ASHLAR_INTERCEPT(QueueBindSparse, bind_sparse_resources);

    ASHLAR_INTERCEPT_TEMPLATE(GetBufferMemoryRequirements, get_requirements);
    ASHLAR_INTERCEPT_TEMPLATE(GetBufferMemoryRequirements2, get_requirements);
    ASHLAR_INTERCEPT_TEMPLATE(GetBufferMemoryRequirements2KHR, get_requirements);
    ASHLAR_INTERCEPT_TEMPLATE(GetImageMemoryRequirements, get_requirements);
    ASHLAR_INTERCEPT_TEMPLATE(GetImageMemoryRequirements2, get_requirements);
    ASHLAR_INTERCEPT_TEMPLATE(GetImageMemoryRequirements2KHR, get_requirements);
    ASHLAR_INTERCEPT_TEMPLATE(GetDeviceBufferMemoryRequirements, get_requirements);
    ASHLAR_INTERCEPT_TEMPLATE(GetDeviceBufferMemoryRequirementsKHR, get_requirements);
    ASHLAR_INTERCEPT_TEMPLATE(GetDeviceImageMemoryRequirements, get_requirements);
    ASHLAR_INTERCEPT_TEMPLATE(GetDeviceImageMemoryRequirementsKHR, get_requirements);
    ASHLAR_INTERCEPT_BY_NAME(GetAccelerationStructureMemoryRequirementsNV, get_other_requirements);
    ASHLAR_INTERCEPT_BY_NAME(GetGeneratedCommandsMemoryRequirementsNV, get_other_requirements);
    ASHLAR_INTERCEPT_BY_NAME(GetGeneratedCommandsMemoryRequirementsEXT, get_other_requirements);
    ASHLAR_INTERCEPT_BY_NAME(GetPipelineIndirectMemoryRequirementsNV, get_other_requirements);
    ASHLAR_INTERCEPT_BY_NAME(GetTensorMemoryRequirementsARM, get_other_requirements);
    ASHLAR_INTERCEPT_BY_NAME(GetDeviceTensorMemoryRequirementsARM, get_other_requirements);
    ASHLAR_INTERCEPT_BY_NAME(GetDataGraphPipelineSessionMemoryRequirementsARM, get_other_requirements);
    ASHLAR_INTERCEPT(GetVideoSessionMemoryRequirementsKHR, get_video_requirements);
    ASHLAR_INTERCEPT_TEMPLATE(GetMemoryFdPropertiesKHR, get_import_properties);
    ASHLAR_INTERCEPT_TEMPLATE(GetMemoryHostPointerPropertiesEXT, get_import_properties);

    ASHLAR_INTERCEPT_TEMPLATE(SetDebugUtilsObjectNameEXT, set_debug_name);
    ASHLAR_INTERCEPT_TEMPLATE(DebugMarkerSetObjectNameEXT, set_debug_name);
    ASHLAR_INTERCEPT_TEMPLATE(CreateSwapchainKHR, create_swapchains);
    ASHLAR_INTERCEPT_TEMPLATE(CreateSharedSwapchainsKHR, create_swapchains);
    ASHLAR_INTERCEPT_TEMPLATE(QueueSubmit, forward_queue_operation);
    ASHLAR_INTERCEPT_TEMPLATE(QueueSubmit2, forward_queue_operation);
    ASHLAR_INTERCEPT_TEMPLATE(QueueSubmit2KHR, forward_queue_operation);
    ASHLAR_INTERCEPT_TEMPLATE(QueuePresentKHR, forward_queue_operation);
    return nullptr;
}

}  // namespace ashlar::tools::emulation
