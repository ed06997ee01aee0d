#include "vulkan_backend/context/recreate_info.hpp"

#include "vulkan_backend/device/texel_blocks.hpp"

#include <algorithm>

namespace ashlar::detail {
namespace {

// A resource is movable only if these lists contain all of its flags and structures. Any other may forbid
// transfer usage, make the contents opaque, or tie the resource to its memory.
constexpr std::uint64_t movable_buffer_usage =
    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
    VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
    VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
    VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
    VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT |
    VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR | VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
    VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
    VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
    VK_BUFFER_USAGE_MICROMAP_BUILD_INPUT_READ_ONLY_BIT_EXT |
    VK_BUFFER_USAGE_SAMPLER_DESCRIPTOR_BUFFER_BIT_EXT | VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT |
    buffer_usage_memory_decompression;

constexpr std::uint64_t movable_image_usage =
    VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
    VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
    VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT |
    VK_IMAGE_USAGE_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR | VK_IMAGE_USAGE_FRAGMENT_DENSITY_MAP_BIT_EXT |
    VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT | image_usage_host_transfer;

constexpr std::uint64_t movable_image_flags =
    VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT |
    VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT | VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT |
    VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;

/// Whether the format is known to have one plane, and the aspects that `get_aspects` returns.
bool is_movable_format(VkFormat format) {
    return get_texel_block(format, get_aspects(format)) ||
           is_between(format, VK_FORMAT_PVRTC1_2BPP_UNORM_BLOCK_IMG, VK_FORMAT_PVRTC2_4BPP_SRGB_BLOCK_IMG) ||
           (is_between(format, VK_FORMAT_G8B8G8R8_422_UNORM, VK_FORMAT_G16_B16_R16_3PLANE_444_UNORM) &&
            get_plane_count(format) == 1);
}

template <class Info>
std::uint32_t get_queue_family_count(const Info& info) {
    return info.sharingMode == VK_SHARING_MODE_CONCURRENT ? info.queueFamilyIndexCount : 0;
}

/// Acquires a `Kind`, whose `arrays` have a copy of the queue family indices and space for `format_count`
/// formats.
template <class Kind, class Info>
OwnedRecreateInfo<Kind> copy_info(RecreateInfoPool& pool, const Info& info, std::uint32_t format_count) {
    OwnedRecreateInfo<Kind> recreate_info(pool.acquire<Kind>());
    if (!recreate_info) return nullptr;
    recreate_info->pool = &pool;
    recreate_info->last_move_epoch.store(0, std::memory_order_relaxed);
    recreate_info->layout = VK_IMAGE_LAYOUT_UNDEFINED;
    const std::size_t array_bytes =
        sizeof(std::uint32_t) * get_queue_family_count(info) + sizeof(VkFormat) * format_count;
    if (array_bytes != 0) {
        recreate_info->arrays =
            static_cast<std::uint32_t*>(pool.host.allocate(pool.host.context, array_bytes));
        if (!recreate_info->arrays) return nullptr;
    }
    std::uint32_t* families = recreate_info->arrays;
    std::copy_n(info.pQueueFamilyIndices, get_queue_family_count(info), families);
    recreate_info->info = info;
    recreate_info->info.pNext = nullptr;
    recreate_info->info.queueFamilyIndexCount = get_queue_family_count(info);
    recreate_info->info.pQueueFamilyIndices = families;
    return recreate_info;
}

template <class Info, class Structure>
void prepend_to_chain(Info& info, Structure& structure) {
    structure.pNext = std::exchange(info.pNext, &structure);
}

bool can_be_copied(const Driver& driver, const VkImageCreateInfo& info) {
    if (driver.api_version < VK_API_VERSION_1_1)
        return true;  // before maintenance1, all formats allow transfers
    if (!driver.vk.vkGetPhysicalDeviceFormatProperties) return false;
    VkFormatProperties properties{};
    driver.vk.vkGetPhysicalDeviceFormatProperties(driver.physical_device, info.format, &properties);
    const VkFormatFeatureFlags features = info.tiling == VK_IMAGE_TILING_LINEAR
                                              ? properties.linearTilingFeatures
                                              : properties.optimalTilingFeatures;
    constexpr VkFormatFeatureFlags required_features =
        VK_FORMAT_FEATURE_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_TRANSFER_DST_BIT;
    return (features & required_features) ==
           required_features;  // vkCmdCopyImage-srcImage-01995, vkCmdCopyImage-dstImage-01996
}

}  // namespace

Result<OwnedRecreateInfo<BufferRecreateInfo>> make_recreate_info(RecreateInfoPool& pool,
                                                                 const Driver& /*driver*/,
                                                                 const VkBufferCreateInfo& info,
                                                                 const AllocationOptions& options) {
    const std::uint64_t usage = get_usage(info);
    const bool has_address = (usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0;
    if (info.flags != 0 || (usage & ~movable_buffer_usage) != 0 ||
        (has_address && !options.move_despite.device_address) ||
        !chain_has_only(info.pNext, {BufferUsage2::type}))
        return OwnedRecreateInfo<BufferRecreateInfo>();

    OwnedRecreateInfo<BufferRecreateInfo> recreate_info = copy_info<BufferRecreateInfo>(pool, info, 0);
    if (!recreate_info) return Error::out_of_host_memory;
    constexpr VkBufferUsageFlags transfer =
        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    recreate_info->info.usage |= transfer;
    recreate_info->usage2.flags = usage | transfer;
    if (info.pNext) prepend_to_chain(recreate_info->info, recreate_info->usage2);
    return recreate_info;
}

Result<OwnedRecreateInfo<ImageRecreateInfo>> make_recreate_info(RecreateInfoPool& pool, const Driver& driver,
                                                                const VkImageCreateInfo& info,
                                                                const AllocationOptions& /*options*/) {
    constexpr VkStructureType format_list = VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO;
    constexpr VkStructureType stencil_usage = VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO;
    const auto* formats = find_in_chain<VkImageFormatListCreateInfo>(info.pNext, format_list);
    const auto* stencil = find_in_chain<VkImageStencilUsageCreateInfo>(info.pNext, stencil_usage);
    const std::uint64_t usage = get_usage(info);
    const std::uint64_t flags = get_create_flags(info);
    const bool has_known_initial_layout = info.initialLayout == VK_IMAGE_LAYOUT_UNDEFINED ||
                                          info.initialLayout == VK_IMAGE_LAYOUT_PREINITIALIZED;
    if ((flags & ~movable_image_flags) != 0 ||
        ((usage | get_stencil_usage(info)) & ~movable_image_usage) != 0 || !has_known_initial_layout ||
        get_resource_kind(info) == ResourceKind::other_image || !is_movable_format(info.format) ||
        !chain_has_only(info.pNext,
                        {format_list, stencil_usage, ImageUsage2::type, ImageCreateFlags2::type}) ||
        !can_be_copied(driver, info))
        return OwnedRecreateInfo<ImageRecreateInfo>();

    OwnedRecreateInfo<ImageRecreateInfo> recreate_info =
        copy_info<ImageRecreateInfo>(pool, info, formats ? formats->viewFormatCount : 0);
    if (!recreate_info) return Error::out_of_host_memory;
    constexpr VkImageUsageFlags transfer = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    // The movable bits fit the 32-bit members, so the copy needs no extended structure.
    recreate_info->info.usage = static_cast<VkImageUsageFlags>(usage) | transfer;
    recreate_info->info.flags = static_cast<VkImageCreateFlags>(flags);
    if (formats) {
        auto* copies = reinterpret_cast<VkFormat*>(recreate_info->arrays) + get_queue_family_count(info);
        std::copy_n(formats->pViewFormats, formats->viewFormatCount, copies);
        recreate_info->format_list = {format_list, nullptr, formats->viewFormatCount, copies};
        prepend_to_chain(recreate_info->info, recreate_info->format_list);
    }
    if (stencil) {
        recreate_info->stencil_usage = {stencil_usage, nullptr, stencil->stencilUsage | transfer};
        prepend_to_chain(recreate_info->info, recreate_info->stencil_usage);
    }
    return recreate_info;
}

bool is_accessible_from_queue_family(const AllocationRecord& record, std::uint32_t family) {
    const auto is_accessible = [&](const auto& info) {
        if (get_queue_family_count(info) == 0) return record.recreate_info->queue_family == family;
        return std::count(info.pQueueFamilyIndices, info.pQueueFamilyIndices + get_queue_family_count(info),
                          family) != 0;
    };
    return record.kind == ResourceKind::buffer ? is_accessible(get_buffer_info(record))
                                               : is_accessible(get_image_info(record));
}

}  // namespace ashlar::detail
