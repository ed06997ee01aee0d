// Validates create infos and computes memory requirements.
#include "simulated/resources.hpp"

namespace ashlar::tools::simulated {
namespace {

constexpr VkImageUsageFlags attachment_usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                               VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT |
                                               VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;

VkDeviceSize saturating_align_up(VkDeviceSize size, VkDeviceSize alignment) {
    return std::max(size, align_up(size, alignment));
}

std::uint32_t get_type_bits(const Driver& driver, const Resource& resource, bool transient) {
    if (resource.linear && !resource.is_protected) return driver.linear_types;
    return get_accepted_types(driver.layout, resource.linear, resource.is_protected, transient);
}

void add_part(Driver& driver, Resource& resource, const ResourceQuery& query,
              ResourceRequirements requirements) {
    if (resource.sparse) {
        requirements.alignment =
            std::max(driver.options.sparse_page_size, driver.layout.limits.buffer_image_granularity);
        requirements.size = saturating_align_up(requirements.size, requirements.alignment);
    }
    if (driver.requirements_hook) driver.requirements_hook(query, requirements);
    requirements.prefers_dedicated |= requirements.requires_dedicated;
    resource.parts.push_back({requirements});
}

VkDeviceSize get_buffer_alignment(const Driver& driver, std::uint64_t usage) {
    constexpr VkFlags descriptor_usage =
        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
        VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT;
    const SimulatedOptions& options = driver.options;
    return std::max({options.buffer_alignment,
                     usage & descriptor_usage ? options.descriptor_buffer_alignment : 1,
                     get_offset_alignment(driver.layout.limits, usage)});
}

bool check_image_shape(Driver& driver, const VkImageCreateInfo& info) {
    const auto [width, height, depth] = info.extent;
    const std::uint32_t max_dimension = std::max({width, height, depth});
    const std::uint32_t max_layer_count = depth > 1 ? 1 : max_image_layers;
    return driver.check(std::min({width, height, depth}) != 0 && max_dimension <= max_image_dimension,
                        "VkImageCreateInfo-extent-02252", "extent {}x{}x{} is out of range", width, height,
                        depth) &&
           driver.check(
               info.mipLevels != 0 && info.mipLevels <= static_cast<unsigned>(std::bit_width(max_dimension)),
               "VkImageCreateInfo-mipLevels-00958",
               "mipLevels {} is out of range for a largest dimension of {}", info.mipLevels, max_dimension) &&
           driver.check(info.arrayLayers != 0 && info.arrayLayers <= max_layer_count,
                        "VkImageCreateInfo-arrayLayers-02256", "arrayLayers {} is out of range",
                        info.arrayLayers) &&
           driver.check(is_power_of_two(info.samples), "VkImageCreateInfo-samples-parameter",
                        "samples {} is not a power of two", static_cast<int>(info.samples));
}

void check_image_usage(Driver& driver, const Image& image) {
    const VkImageUsageFlags usage = image.info.usage;
    driver.check(usage != 0, "VkImageCreateInfo-usage-requiredbitmask", "the usage is 0");
    if (usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT) {
        driver.check(!(usage & ~attachment_usage & ~VkFlags{VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT}),
                     "VkImageCreateInfo-usage-00963", "a transient image has non-attachment usage: {:#x}",
                     usage);
        driver.check(usage & attachment_usage, "VkImageCreateInfo-usage-00966",
                     "a transient image has no attachment usage");
    }
    driver.check(!image.sparse || driver.features.sparse_binding, "VkImageCreateInfo-flags-00969",
                 "sparseBinding is not enabled");
    driver.check(!image.is_protected || driver.features.protected_memory, "VkImageCreateInfo-flags-01890",
                 "protectedMemory is not enabled");
    driver.check(image.info.initialLayout == VK_IMAGE_LAYOUT_UNDEFINED ||
                     image.info.initialLayout == VK_IMAGE_LAYOUT_PREINITIALIZED || image.needs_zeroed_memory,
                 "VkImageCreateInfo-initialLayout-00993",
                 "the initial layout must be UNDEFINED, PREINITIALIZED or ZERO_INITIALIZED");
}

/// Appends a plane's subresources at `offset`, and returns their end offset.
VkDeviceSize lay_out_plane(Driver& driver, Image& image, std::size_t plane, VkDeviceSize offset) {
    for (std::uint32_t level = 0; level < image.info.mipLevels; ++level) {
        const VkDeviceSize size = image.get_depth_pitch(plane, level) * image.get_extent(plane, level).depth;
        for (std::uint32_t layer = 0; layer < image.info.arrayLayers; ++layer, offset += size) {
            image.subresources.push_back(
                {.offset = offset, .size = size, .layout = image.info.initialLayout});
            scramble_subresource(driver, image, image.subresources.back());
        }
    }
    return offset;
}

ResourceRequirements compute_image_requirements(const Driver& driver, const Image& image,
                                                VkDeviceSize bytes) {
    const SimulatedOptions& options = driver.options;
    const bool transient = image.info.usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
    return {.size = align_up(bytes, options.min_image_alignment),
            .alignment = std::max(options.min_image_alignment,
                                  std::min(std::bit_floor(bytes / 16), options.max_image_alignment)),
            .type_bits = get_type_bits(driver, image, transient),
            .prefers_dedicated = driver.layout.device_type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU &&
                                 (image.info.usage & attachment_usage) && !image.sparse && !image.disjoint &&
                                 bytes >= options.large_attachment_size};
}

}  // namespace

void scramble_subresource(Driver& driver, const Image& image, Subresource& subresource) {
    if (image.linear) return;
    // The factor is a prime, so two rotations of one size differ unless their keys are congruent modulo the
    // size.
    const std::uint64_t key = image.is_aliasable() ? 1 : ++driver.scramble_count;
    subresource.rotation = key * 2654435761 % subresource.size;
}

std::optional<Buffer> make_resource_record(Driver& driver, const VkBufferCreateInfo& info) {
    Buffer buffer;
    buffer.size = info.size;
    buffer.usage = info.usage;
    if (const auto* flags2 = find_in_chain<ExtendedFlags>(info, buffer_usage2_type)) {
        driver.check(driver.features.maintenance5, "VkBufferCreateInfo-pNext-pNext",
                     "maintenance5 is not enabled");
        buffer.usage = flags2->flags;
    }
    if (const auto* external = find_in_chain<VkExternalMemoryBufferCreateInfo>(
            info, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO)) {
        buffer.external_types = external->handleTypes;
    }
    buffer.sparse = info.flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT;
    buffer.is_protected = info.flags & VK_BUFFER_CREATE_PROTECTED_BIT;
    buffer.needs_device_address = buffer.usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    buffer.needs_capture_replay = info.flags & (VK_BUFFER_CREATE_DEVICE_ADDRESS_CAPTURE_REPLAY_BIT |
                                                VK_BUFFER_CREATE_DESCRIPTOR_BUFFER_CAPTURE_REPLAY_BIT_EXT);
    constexpr std::uint64_t tile_buffer_usage =
        usage_tile_memory | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
        VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    driver.check(!(buffer.usage & usage_tile_memory) || !(buffer.usage & ~tile_buffer_usage),
                 "VkBufferCreateInfo-usage-10764", "a tile memory buffer has usage {:#x}", buffer.usage);

    driver.check(buffer.usage != 0, "VkBufferCreateInfo-None-09500", "the usage is 0");
    driver.check(!buffer.sparse || driver.features.sparse_binding, "VkBufferCreateInfo-flags-00915",
                 "sparseBinding is not enabled");
    driver.check(
        (info.flags & VK_BUFFER_CREATE_SPARSE_RESIDENCY_BIT) == 0 || driver.features.sparse_residency_buffer,
        "VkBufferCreateInfo-flags-00916", "sparseResidencyBuffer is not enabled");
    driver.check(!buffer.is_protected || driver.features.protected_memory, "VkBufferCreateInfo-flags-01887",
                 "protectedMemory is not enabled");
    if (!driver.check(info.size != 0, "VkBufferCreateInfo-size-00912", "the size is 0") ||
        !driver.check(info.size <= driver.options.max_buffer_size, "VkBufferCreateInfo-size-06409",
                      "size {} exceeds maxBufferSize", info.size)) {
        return std::nullopt;
    }
    const VkDeviceSize alignment = get_buffer_alignment(driver, buffer.usage);
    add_part(driver, buffer, {.buffer = &info},
             {.size = saturating_align_up(info.size, std::min<VkDeviceSize>(alignment, 4)),
              .alignment = alignment,
              .type_bits = get_type_bits(driver, buffer, false)});
    return buffer;
}

std::optional<Image> make_resource_record(Driver& driver, const VkImageCreateInfo& info) {
    Image image;
    image.info = info;
    image.info.pNext = image.info.pQueueFamilyIndices = nullptr;
    const auto apply_extended_flags = [&](VkStructureType type, VkFlags& flags) {
        if (const auto* extended = find_in_chain<ExtendedFlags>(info, type))
            flags = static_cast<VkFlags>(extended->flags);
    };
    apply_extended_flags(image_create_flags2_type, image.info.flags);
    apply_extended_flags(image_usage2_type, image.info.usage);
    const auto* stencil =
        find_in_chain<VkImageStencilUsageCreateInfo>(info, VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO);
    image.stencil_usage = stencil ? stencil->stencilUsage : image.info.usage;
    apply_extended_flags(image_stencil_usage2_type, image.stencil_usage);
    image.needs_capture_replay = image.info.flags & VK_IMAGE_CREATE_DESCRIPTOR_BUFFER_CAPTURE_REPLAY_BIT_EXT;
    image.needs_zeroed_memory = info.initialLayout == zero_initialized_layout;
    image.planes = get_format_planes(info.format);
    if (const auto* external = find_in_chain<VkExternalMemoryImageCreateInfo>(
            info, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO)) {
        image.external_types = external->handleTypes;
    }
    image.linear = info.tiling == VK_IMAGE_TILING_LINEAR;
    image.sparse = image.info.flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT;
    image.disjoint = image.info.flags & VK_IMAGE_CREATE_DISJOINT_BIT;
    image.is_protected = image.info.flags & VK_IMAGE_CREATE_PROTECTED_BIT;

    check_image_usage(driver, image);
    if (!driver.check(!image.planes.empty(), "VkImageCreateInfo-imageCreateMaxMipLevels-02251",
                      "format {} is not supported", static_cast<int>(info.format)) ||
        !driver.check(!image.disjoint || image.planes[0].aspect == VK_IMAGE_ASPECT_PLANE_0_BIT,
                      "VkImageCreateInfo-format-01577", "a disjoint image needs a multi-planar format") ||
        !check_image_shape(driver, info)) {
        return std::nullopt;
    }
    VkDeviceSize bytes = 0;
    for (std::uint32_t plane = 0; plane < image.planes.size(); ++plane) {
        bytes = lay_out_plane(driver, image, plane, image.disjoint ? 0 : bytes);
        if (image.disjoint || plane + 1 == image.planes.size()) {
            add_part(driver, image, {.image = &info, .plane = image.disjoint ? plane : 0},
                     compute_image_requirements(driver, image, bytes));
        }
    }
    return image;
}

}  // namespace ashlar::tools::simulated
