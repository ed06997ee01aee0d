#include "vulkan_backend/device/texel_blocks.hpp"

#include "vulkan_backend/device/create_infos.hpp"

namespace ashlar::detail {
namespace {

/// Consecutive formats with the same texel block. A run starts after the `last` of the previous run.
struct TexelBlockRun {
    VkFormat last;
    TexelBlock block;
};

// clang-format off
constexpr TexelBlockRun core_format_runs[] = {
    {VK_FORMAT_R4G4_UNORM_PACK8, {1}},        {VK_FORMAT_A1R5G5B5_UNORM_PACK16, {2}},
    {VK_FORMAT_R8_SRGB, {1}},                 {VK_FORMAT_R8G8_SRGB, {2}},
    {VK_FORMAT_B8G8R8_SRGB, {3}},             {VK_FORMAT_A2B10G10R10_SINT_PACK32, {4}},
    {VK_FORMAT_R16_SFLOAT, {2}},              {VK_FORMAT_R16G16_SFLOAT, {4}},
    {VK_FORMAT_R16G16B16_SFLOAT, {6}},        {VK_FORMAT_R16G16B16A16_SFLOAT, {8}},
    {VK_FORMAT_R32_SFLOAT, {4}},              {VK_FORMAT_R32G32_SFLOAT, {8}},
    {VK_FORMAT_R32G32B32_SFLOAT, {12}},       {VK_FORMAT_R32G32B32A32_SFLOAT, {16}},
    {VK_FORMAT_R64_SFLOAT, {8}},              {VK_FORMAT_R64G64_SFLOAT, {16}},
    {VK_FORMAT_R64G64B64_SFLOAT, {24}},       {VK_FORMAT_R64G64B64A64_SFLOAT, {32}},
    {VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, {4}},
    // The depth aspect only.
    {VK_FORMAT_D16_UNORM, {2}},               {VK_FORMAT_D32_SFLOAT, {4}},
    {VK_FORMAT_D16_UNORM_S8_UINT, {2}},       {VK_FORMAT_D32_SFLOAT_S8_UINT, {4}},

    {VK_FORMAT_BC1_RGBA_SRGB_BLOCK, {8, 4, 4}},       {VK_FORMAT_BC3_SRGB_BLOCK, {16, 4, 4}},
    {VK_FORMAT_BC4_SNORM_BLOCK, {8, 4, 4}},           {VK_FORMAT_BC7_SRGB_BLOCK, {16, 4, 4}},
    {VK_FORMAT_ETC2_R8G8B8A1_SRGB_BLOCK, {8, 4, 4}},  {VK_FORMAT_ETC2_R8G8B8A8_SRGB_BLOCK, {16, 4, 4}},
    {VK_FORMAT_EAC_R11_SNORM_BLOCK, {8, 4, 4}},       {VK_FORMAT_EAC_R11G11_SNORM_BLOCK, {16, 4, 4}},
};

constexpr TexelBlock astc_blocks[] = {
    {16, 4, 4}, {16, 5, 4},  {16, 5, 5},  {16, 6, 5},  {16, 6, 6},   {16, 8, 5},   {16, 8, 6},
    {16, 8, 8}, {16, 10, 5}, {16, 10, 6}, {16, 10, 8}, {16, 10, 10}, {16, 12, 10}, {16, 12, 12},
};
// clang-format on

// Formats of maintenance5, which older headers lack.
constexpr auto a1b5g5r5_unorm = static_cast<VkFormat>(1000470000);
constexpr auto a8_unorm = static_cast<VkFormat>(1000470001);

}  // namespace

Result<TexelBlock> get_texel_block(VkFormat format, VkImageAspectFlags aspect) {
    if (format <= VK_FORMAT_UNDEFINED) return make_failure(Error::unsupported_format, "format is {}", format);
    if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT || format == a8_unorm) return TexelBlock{1};
    for (const TexelBlockRun& run : core_format_runs) {
        if (format <= run.last) return run.block;
    }
    if (format <= VK_FORMAT_ASTC_12x12_SRGB_BLOCK)
        return astc_blocks[(format - VK_FORMAT_ASTC_4x4_UNORM_BLOCK) / 2];
    if (is_between(format, VK_FORMAT_ASTC_4x4_SFLOAT_BLOCK, VK_FORMAT_ASTC_12x12_SFLOAT_BLOCK))
        return astc_blocks[format - VK_FORMAT_ASTC_4x4_SFLOAT_BLOCK];
    if (format == a1b5g5r5_unorm ||
        is_between(format, VK_FORMAT_A4R4G4B4_UNORM_PACK16, VK_FORMAT_A4B4G4R4_UNORM_PACK16))
        return TexelBlock{2};
    return make_failure(Error::unsupported_format, "format is {}", format);
}

}  // namespace ashlar::detail
