#include "specification/fixtures.hpp"

namespace ashlar::test {

TEST_CASE("a buffer is movable only with allowlisted usage bits") {
    tools::SimulatedOptions options;
    options.features.maintenance5 = true;
    AllocatorFixture fixture(SmallBar::load_layout(), {}, options);
    std::vector<unsigned> movable_bits;
    for (unsigned index = 0; index < 64; ++index) {
        const newer::ExtendedFlags usage{newer::buffer_usage2_type, nullptr, bit(index)};
        const VkBufferCreateInfo info{
            .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .pNext = &usage, .size = kib};
        if (unwrap_result(fixture.allocator.create_buffer(
                              info, {.movable = true, .move_despite = {.device_address = true}}))
                .is_movable())
            movable_bits.push_back(index);
    }
    // Not tile memory (27), descriptor heaps (28) or preprocess buffers (31).
    CHECK(movable_bits ==
          std::vector<unsigned>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 17, 19, 21, 22, 23, 32});
}

TEST_CASE(
    "an image is movable only with allowlisted usage bits, in the create info or the extended structure") {
    const bool is_extended = GENERATE(true, false);
    AllocatorFixture fixture;
    std::vector<unsigned> movable_bits;
    for (unsigned index = 0; index < (is_extended ? 64 : 31); ++index) {
        const newer::ExtendedFlags usage{newer::image_usage2_type, nullptr,
                                         bit(index) | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
        VkImageCreateInfo info = make_image_info(16, 16, is_extended ? 0 : static_cast<VkFlags>(usage.flags));
        if (is_extended) info.pNext = &usage;
        if (fixture.create_image(info, {.movable = true}).is_movable()) movable_bits.push_back(index);
    }
    CHECK(movable_bits == std::vector<unsigned>{0, 1, 2, 3, 4, 5, 7, 8, 9, 19, 22});
}

TEST_CASE("a slice pool with tile memory usage gets no transfer usage") {
    AllocatorFixture fixture;
    SlicePool pool = unwrap_result(SlicePool::create(
        fixture.allocator, {.usage = newer::usage_tile_memory | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT}));
    CHECK(pool.allocate(kib).error() == Error::none);
    CHECK(fixture.device.validation_errors() == no_messages);
}

TEST_CASE("extended usage selects the memory type") {
    VkImageCreateInfo info = make_transient_attachment_info();
    const newer::ExtendedFlags usage{newer::image_usage2_type, nullptr, std::exchange(info.usage, 0)};
    info.pNext = &usage;
    AllocatorFixture fixture(load_layout("apple-m2-moltenvk"));
    CHECK(has_memory_flags(fixture.create_image(info), VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT));

    const newer::ExtendedFlags sampled{newer::image_usage2_type, nullptr, VK_IMAGE_USAGE_SAMPLED_BIT};
    info = make_image_info(16, 16, 0);
    info.tiling = VK_IMAGE_TILING_LINEAR;
    info.pNext = &sampled;
    const VmaAllocationCreateInfo request{.flags = VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT,
                                          .usage = VMA_MEMORY_USAGE_AUTO};
    SimulatedVmaFixture vma;
    std::uint32_t type = 0;
    REQUIRE(vmaFindMemoryTypeIndexForImageInfo(vma.allocator, &info, &request, &type) == VK_SUCCESS);
    CHECK(type == SmallBar::bar_type);
    REQUIRE(vma.try_image(info, request) == VK_SUCCESS);
    CHECK(vma.last_memory.type == SmallBar::bar_type);
}

TEST_CASE("extended create flags replace the flags of the create info") {
    newer::ExtendedFlags flags{newer::image_create_flags2_type, nullptr, VK_IMAGE_CREATE_PROTECTED_BIT};
    VkImageCreateInfo info = make_image_info(16, 16);
    info.pNext = &flags;
    AllocatorFixture fixture(load_layout("qualcomm-adreno-830"), {},
                             {.features = {.protected_memory = true}});
    CHECK(has_memory_flags(fixture.create_image(info), VK_MEMORY_PROPERTY_PROTECTED_BIT));
    flags.flags = bit(40);
    CHECK_FALSE(fixture.create_image(info, {.movable = true}).is_movable());
    flags.flags = VK_IMAGE_CREATE_SPARSE_BINDING_BIT;
    CHECK(fixture.allocator.create_image(info).error() == Error::sparse_resource);
    flags.flags = VK_IMAGE_CREATE_DISJOINT_BIT;
    info.format = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM;
    CHECK(fixture.device.bound_range(fixture.create_image(info).handle(), 1).size != 0);
    CHECK(SimulatedVmaFixture().try_image(info) == VK_SUCCESS);
}

TEST_CASE("the requirements of an unbound Android hardware buffer image are never queried") {
    const newer::ExternalFormat format{.externalFormat = 7};
    const VkExternalMemoryImageCreateInfo external{
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, &format,
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_ANDROID_HARDWARE_BUFFER_BIT_ANDROID};
    VkImageCreateInfo info = make_image_info(16, 16);
    info.pNext = &external;
    AllocatorFixture fixture;
    CHECK(fixture.allocator.create_image(info).error() == Error::requirements_unavailable);
    CHECK(fixture.allocator.image_requirements(info).error() == Error::requirements_unavailable);
    CHECK(SimulatedVmaFixture().try_image(info) == VK_ERROR_INITIALIZATION_FAILED);
}

TEST_CASE("an image with an unlisted structure is queried through a temporary image") {
    const VkImageSwapchainCreateInfoKHR swapchain{VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR};
    const newer::ExternalFormat format{.externalFormat = 7};
    VkImageCreateInfo info = make_image_info(16, 16);
    info.pNext = GENERATE(true, false) ? static_cast<const void*>(&swapchain) : &format;
    AllocatorFixture fixture;
    CHECK(unwrap_result(fixture.allocator.image_requirements(info)).size == kib);
    SimulatedVmaFixture vma;
    const VmaAllocationCreateInfo request{.usage = VMA_MEMORY_USAGE_AUTO};
    std::uint32_t type = 0;
    CHECK(vmaFindMemoryTypeIndexForImageInfo(vma.allocator, &info, &request, &type) == VK_SUCCESS);
}

}  // namespace ashlar::test
