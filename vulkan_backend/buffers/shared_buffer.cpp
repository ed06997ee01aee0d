#include "vulkan_backend/buffers/shared_buffer.hpp"

#include "vulkan_backend/resources/resources.hpp"

namespace ashlar::detail {
namespace {

/// For a usage whose offset alignment is unknown: a sparse page, far above any limit on a buffer offset so
/// far.
constexpr std::uint64_t unknown_usage_alignment = 64 * kib;

VkBufferCreateInfo make_buffer_info(const BufferKind& kind, std::uint64_t size) {
    return {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, size, kind.usage};
}

}  // namespace

Status check_buffer_kind(const Context& context, const BufferKind& kind, std::uint64_t size) {
    if (kind.usage == 0) return make_failure(Error::missing_usage, "usage is 0");
    return check_create_info(context.driver, make_buffer_info(kind, size));
}

Result<SharedBuffer> SharedBuffer::create(Context& context, const BufferKind& kind, std::uint64_t size) {
    ASHLAR_TRY(check_buffer_kind(context, kind, size));
    const ScopeSuspension suspension;
    AllocationOptions options;
    options.intent = kind.intent;
    options.flags = kind.flags;
    options.name = kind.name;
    options.memory_types = ~context.exported_types;  // vkBindBufferMemory-memory-02726
    const bool has_address = (kind.usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0;
    // A range's address is aligned only if the buffer's is. 256 covers acceleration structure scratch memory.
    if (has_address)
        options.min_alignment =
            (std::max)(get_offset_alignment(context.driver, kind.usage), std::uint64_t{256});
    const auto bound =
        create_bound(context, make_buffer_info(kind, size), options, false, ResourceOwner::record);
    if (bound.error() == Error::no_memory_type && context.exported_types != 0)
        return Error::only_exported_types;
    ASHLAR_TRY(bound);
    SharedBuffer buffer{Buffer(context, *bound->record), bound->handle, size};
    bound->record->set_state(AllocationRecord::State::live);
    buffer.data = buffer.owner.data();
    if (has_address) {
        const Result<VkDeviceAddress> address = buffer.owner.device_address();
        ASHLAR_TRY(address);
        buffer.address = *address;
    }
    return buffer;
}

void SharedBuffer::release(Epoch last_use) {
    if (!owner) return;
    Context& context = *owner.context();
    static_cast<void>(
        drop_record(context, *owner.release().record, !context.epochs.is_epoch_complete(last_use)));
}

std::uint64_t get_offset_alignment(const Driver& driver, VkBufferUsageFlags usage) {
    VkPhysicalDeviceProperties properties{};
    driver.vk.vkGetPhysicalDeviceProperties(driver.physical_device, &properties);
    std::uint64_t alignment = 4;
    VkBufferUsageFlags unknown_usage = usage;
    const auto require_alignment = [&](VkBufferUsageFlags usages, std::uint64_t required_alignment) {
        if ((usage & usages) != 0) alignment = (std::max)(alignment, required_alignment);
        unknown_usage &= ~usages;
    };
    require_alignment(VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                          VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                          VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                          VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT |
                          VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
                          VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT,
                      4);
    require_alignment(VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, properties.limits.minUniformBufferOffsetAlignment);
    require_alignment(VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, properties.limits.minStorageBufferOffsetAlignment);
    require_alignment(VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT,
                      properties.limits.minTexelBufferOffsetAlignment);
    // The default alignment of a GLSL buffer reference.
    require_alignment(VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, 16);
    require_alignment(VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR, 16);
    require_alignment(VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                          VK_BUFFER_USAGE_MICROMAP_STORAGE_BIT_EXT |
                          VK_BUFFER_USAGE_MICROMAP_BUILD_INPUT_READ_ONLY_BIT_EXT,
                      256);
    // The largest shaderGroupBaseAlignment and descriptorBufferOffsetAlignment that Vulkan allows.
    require_alignment(VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR, 64);
    require_alignment(VK_BUFFER_USAGE_SAMPLER_DESCRIPTOR_BUFFER_BIT_EXT |
                          VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT |
                          VK_BUFFER_USAGE_PUSH_DESCRIPTORS_DESCRIPTOR_BUFFER_BIT_EXT,
                      256);
    if ((usage & buffer_usage_descriptor_heap) != 0) {
        const auto heaps = driver.get_properties<DescriptorHeapProperties>(DescriptorHeapProperties::type);
        const std::uint64_t heap_alignment =
            (std::max)(heaps.samplerHeapAlignment, heaps.resourceHeapAlignment);
        if (heap_alignment != 0) require_alignment(buffer_usage_descriptor_heap, heap_alignment);
    }
    require_alignment(unknown_usage, unknown_usage_alignment);
    return alignment;
}

}  // namespace ashlar::detail
