// A move recreates a resource from its original create info.
#include "support/defragmenter_fixture.hpp"

namespace ashlar::test {
namespace {

std::vector<Image> create_fragmented_images(AllocatorFixture& fixture, const VkImageCreateInfo& info) {
    std::vector<Image> images(200);
    for (Image& image : images) {
        image = fixture.create_image(info, {.movable = true});
        unwrap_result(image.set_layout(VK_IMAGE_LAYOUT_GENERAL));
    }
    std::mt19937_64 random(1);
    erase_random(images, random);
    return images;
}

/// Arguments of the last vkCreateImage call.
struct {
    PFN_vkCreateImage create;
    std::vector<VkFormat> view_formats;
    VkImageUsageFlags stencil_usage;
} last_call;

VKAPI_ATTR VkResult VKAPI_CALL intercept_create_image(VkDevice device, const VkImageCreateInfo* info,
                                                      const VkAllocationCallbacks* callbacks,
                                                      VkImage* image) {
    for (const auto* link = static_cast<const VkBaseInStructure*>(info->pNext); link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO) {
            const auto& list = *reinterpret_cast<const VkImageFormatListCreateInfo*>(link);
            last_call.view_formats.assign(list.pViewFormats, list.pViewFormats + list.viewFormatCount);
        } else {
            last_call.stencil_usage =
                reinterpret_cast<const VkImageStencilUsageCreateInfo*>(link)->stencilUsage;
        }
    }
    return last_call.create(device, info, callbacks, image);
}

}  // namespace

TEST_CASE("a moved image keeps its view formats and stencil usage after the caller's pNext chain changes") {
    AllocatorFixture fixture(
        [](AllocatorOptions& options) { options.functions.vkCreateImage = intercept_create_image; });
    last_call.create = fixture.device.vk.vkCreateImage;
    VkFormat format = VK_FORMAT_D32_SFLOAT_S8_UINT;
    VkImageStencilUsageCreateInfo stencil{VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO, nullptr,
                                          VK_IMAGE_USAGE_SAMPLED_BIT};
    const VkImageFormatListCreateInfo list{VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO, &stencil, 1,
                                           &format};
    VkImageCreateInfo info = make_image_info(100, 100);
    info.pNext = &list;
    info.format = format;
    const std::vector<Image> images = create_fragmented_images(fixture, info);

    format = VK_FORMAT_UNDEFINED;
    stencil.stencilUsage = last_call.stencil_usage = 0;
    last_call.view_formats.clear();
    REQUIRE(run_compaction(fixture.allocator).moves > 0);
    CHECK(last_call.view_formats == std::vector{info.format});
    CHECK(last_call.stencil_usage ==
          (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT));
}

TEST_CASE("a concurrent buffer moves only on a queue of one of its families") {
    DefragmenterFixture fixture;
    const std::array<std::uint32_t, 2> families{GENERATE(0U, 1U), 2};
    VkBufferCreateInfo info = make_buffer_info(32 * kib);
    info.sharingMode = VK_SHARING_MODE_CONCURRENT;
    info.queueFamilyIndexCount = 2;
    info.pQueueFamilyIndices = families.data();
    std::vector<Buffer> buffers(200);
    for (Buffer& buffer : buffers)
        buffer = unwrap_result(fixture.allocator.create_buffer(info, {.movable = true}));
    std::mt19937_64 random(1);
    erase_random(buffers, random);
    write_indices(buffers);
    CHECK((fixture.step().moves > 0) == (families[0] == fixture.device.queue_family));
    fixture.finish();
    CHECK(verify_indices(buffers));
}

TEST_CASE("begin_pass returns bad_alignment if the recreated image requires a larger alignment") {
    AllocatorFixture fixture;
    const std::vector<Image> images = create_fragmented_images(fixture, make_image_info(100, 100));
    fixture.device.override_requirements(
        [](const auto&, tools::ResourceRequirements& requirements) { requirements.alignment = gib; });
    CHECK(unwrap_result(Compactor::create(fixture.allocator)).begin_pass().error() == Error::bad_alignment);
    CHECK(fixture.device.live().images == images.size());
}

}  // namespace ashlar::test
