#include "transfers.hpp"

namespace ashlar::test {

TEST_CASE("an allocation's size is the required size, with each strategy") {
    VmaFixture fixture(generate_device());
    const tools::Device& device = *fixture.device;
    for (const VmaAllocationCreateFlags strategy : {0x0U, 0x10000U, 0x20000U, 0x40000U}) {
        for (const VkDeviceSize size : {1U, 1000U, 33333U, 700001U}) {
            const TestResource resource =
                fixture.create_buffer(size, {.flags = strategy, .usage = VMA_MEMORY_USAGE_AUTO});
            VkMemoryRequirements required{};
            device.vk.vkGetBufferMemoryRequirements(device.device, resource.buffer, &required);
            CHECK(resource.info.size == required.size);
            CHECK(resource.info.offset % required.alignment == 0);
            CHECK_FALSE(fixture.get_info2(resource).dedicatedMemory);
        }
    }
    CHECK(fixture.allocate_memory(33 * kib).info.size == 33 * kib);
}

TEST_CASE(
    "vmaCreateBufferWithAlignment aligns to 8192, and DEDICATED_MEMORY_BIT allocates a whole memory object") {
    VmaFixture fixture(generate_device());
    fixture.create_buffer(100);
    const VkBufferCreateInfo info = make_buffer_info(100);
    TestResource aligned;
    unwrap_result(vmaCreateBufferWithAlignment(fixture, &info, &gpu_only_request, 8192, &aligned.buffer,
                                               &aligned.allocation, &aligned.info));
    CHECK(fixture.track(aligned).info.offset % 8192 == 0);

    for (VmaPool pool : {VmaPool{}, fixture.create_pool({})}) {
        fixture.create_buffer(100, {.pool = pool});
        const VmaAllocationInfo2 own =
            fixture.get_info2(fixture.create_buffer(100, {.flags = dedicated, .pool = pool}));
        CHECK(own.dedicatedMemory);
        CHECK(own.allocationInfo.offset == 0);
        CHECK(own.blockSize == own.allocationInfo.size);
    }
}

TEST_CASE("vmaBindBufferMemory and vmaBindImageMemory and their 2 variants bind caller-created resources") {
    VmaFixture fixture(generate_device());
    const tools::Device& device = *fixture.device;
    const Bytes bytes = make_random_bytes(1024, 1);
    TestResource first{create_unbound_buffer(device, make_buffer_info(4096))};
    unwrap_result(
        vmaAllocateMemoryForBuffer(fixture, first.buffer, &gpu_only_request, &first.allocation, nullptr));
    unwrap_result(vmaBindBufferMemory(fixture, fixture.track(first).allocation, first.buffer));
    upload(fixture, first.buffer, make_random_bytes(4096, 2));

    const TestResource inside = fixture.track({create_unbound_buffer(device, make_buffer_info(1024))});
    unwrap_result(vmaBindBufferMemory2(fixture, first.allocation, 3072, inside.buffer, nullptr));
    upload(fixture, inside.buffer, bytes);
    CHECK(std::equal(bytes.begin(), bytes.end(), download(fixture, first.buffer, 4096).begin() + 3072));
    fixture.destroy(inside);

    const VmaAllocationCreateInfo unbound{.flags = VMA_ALLOCATION_CREATE_DONT_BIND_BIT};
    const TestResource late = fixture.create_buffer(1024, unbound);
    const VkBindBufferMemoryDeviceGroupInfo buffer_chain{
        VK_STRUCTURE_TYPE_BIND_BUFFER_MEMORY_DEVICE_GROUP_INFO};
    unwrap_result(vmaBindBufferMemory2(fixture, late.allocation, 0, late.buffer, &buffer_chain));

    Texture texture{16};
    const VkImageCreateInfo image_info = texture.make_create_info();
    TestResource own;
    unwrap_result(device.vk.vkCreateImage(device.device, &image_info, nullptr, &own.image));
    unwrap_result(vmaAllocateMemoryForImage(fixture, own.image, &gpu_only_request, &own.allocation, nullptr));
    unwrap_result(vmaBindImageMemory(fixture, fixture.track(own).allocation, own.image));
    const TestResource chained = fixture.create_image(image_info, unbound);
    const VkBindImageMemoryDeviceGroupInfo image_chain{VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_DEVICE_GROUP_INFO};
    unwrap_result(vmaBindImageMemory2(fixture, chained.allocation, 0, chained.image, &image_chain));

    upload(fixture, late.buffer, bytes);
    for (VkImage image : {own.image, chained.image}) {
        texture.image = image;
        run_commands(device,
                     [&](VkCommandBuffer commands) { texture.record_fill(device, commands, late.buffer); });
        CHECK(texture.read(fixture) == bytes);
    }
}

TEST_CASE("aliasing buffers and images share one allocation") {
    VmaFixture fixture(generate_device());
    const VmaAllocationCreateInfo shared{.flags = dedicated | VMA_ALLOCATION_CREATE_CAN_ALIAS_BIT};
    const TestResource owner = fixture.create_image(make_image_info(512, 512), shared);
    const VkImageCreateInfo image_info = make_image_info(64, 64);
    VkImage images[2]{};
    unwrap_result(vmaCreateAliasingImage(fixture, owner.allocation, &image_info, &images[0]));
    unwrap_result(vmaCreateAliasingImage2(fixture, owner.allocation, 512 * kib, &image_info, &images[1]));
    for (VkImage image : images) vmaDestroyImage(fixture, image, nullptr);

    // The driver rounds the buffers' required sizes up, beyond the end of this allocation.
    const TestResource memory = fixture.allocate_memory(2001);
    const VkBufferCreateInfo whole_info = make_buffer_info(2001);
    const VkBufferCreateInfo tail_info = make_buffer_info(977);
    VkBuffer whole = VK_NULL_HANDLE;
    VkBuffer tail = VK_NULL_HANDLE;
    unwrap_result(vmaCreateAliasingBuffer(fixture, memory.allocation, &whole_info, &whole));
    unwrap_result(vmaCreateAliasingBuffer2(fixture, memory.allocation, 1024, &tail_info, &tail));
    const Bytes bytes = make_random_bytes(2001, 3);
    upload(fixture, whole, bytes);
    CHECK(download(fixture, tail, 977) == Bytes(bytes.begin() + 1024, bytes.end()));
    for (VkBuffer buffer : {whole, tail}) vmaDestroyBuffer(fixture, buffer, nullptr);
}

TEST_CASE("vmaAllocateMemoryPages is atomic: 17 pages fail and leave no allocation, and 16 succeed") {
    VmaFixture fixture(generate_device());
    const VmaAllocationCreateInfo request{
        .pool = fixture.create_pool(
            {.flags = fixture.get_unpadded_pool_flags(64 * kib), .blockSize = mib, .maxBlockCount = 1})};
    const VkMemoryRequirements page = make_requirements(64 * kib, 64 * kib);
    VmaAllocation pages[17]{};
    VmaAllocationInfo infos[17]{};
    CHECK(vmaAllocateMemoryPages(fixture, &page, &request, 17, pages, infos) ==
          VK_ERROR_OUT_OF_DEVICE_MEMORY);
    CHECK(std::ranges::count(pages, nullptr) == 17);
    CHECK(fixture.get_pool_statistics(request.pool).allocationCount == 0);

    unwrap_result(vmaAllocateMemoryPages(fixture, &page, &request, 16, pages, infos));
    std::uint64_t used_page_mask = 0;
    for (int index = 0; index < 16; ++index)
        used_page_mask |= bit(static_cast<unsigned>(infos[index].offset / page.size));
    CHECK(used_page_mask == 0xFFFF);
    vmaFreeMemoryPages(fixture, 17, pages);
    CHECK(fixture.get_pool_statistics(request.pool).allocationCount == 0);
}

TEST_CASE("destroy functions accept null handles, and memoryTypeBits may be UINT32_MAX") {
    VmaFixture fixture(generate_device());
    vmaDestroyBuffer(fixture, VK_NULL_HANDLE, nullptr);
    vmaDestroyImage(fixture, VK_NULL_HANDLE, nullptr);
    vmaFreeMemory(fixture, nullptr);
    vmaFreeMemoryPages(fixture, 0, nullptr);
    vmaDestroyPool(fixture, nullptr);
    vmaDestroyAllocator(nullptr);
    vmaFreeStatsString(fixture, nullptr);

    const TestResource buffer = fixture.create_buffer(100, {.memoryTypeBits = UINT32_MAX});
    const TestResource image = fixture.create_image(make_image_info(8, 8), {.memoryTypeBits = UINT32_MAX});
    fixture.untrack(buffer.allocation);
    fixture.untrack(image.allocation);
    vmaDestroyBuffer(fixture, buffer.buffer, nullptr);
    vmaDestroyImage(fixture, image.image, nullptr);
    CHECK(fixture.get_total_statistics().statistics.allocationCount == 2);
    vmaDestroyBuffer(fixture, VK_NULL_HANDLE, buffer.allocation);
    vmaDestroyImage(fixture, VK_NULL_HANDLE, image.allocation);
    CHECK(fixture.get_total_statistics().statistics.allocationCount == 0);
}

TEST_CASE("unsatisfiable requests return the documented VkResult") {
    VmaFixture fixture(generate_device());
    const VmaAllocationCreateInfo existing{.flags = VMA_ALLOCATION_CREATE_NEVER_ALLOCATE_BIT};
    CHECK(fixture.try_allocate_memory(256, existing) == VK_ERROR_OUT_OF_DEVICE_MEMORY);
    fixture.allocate_memory(256, {});
    CHECK(fixture.try_allocate_memory(256, existing) == VK_SUCCESS);

    const VmaAllocationCreateInfo impossible{.requiredFlags =
                                                 host_visible | VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT};
    std::uint32_t type = 0;
    CHECK(vmaFindMemoryTypeIndex(fixture, UINT32_MAX, &impossible, &type) == VK_ERROR_FEATURE_NOT_PRESENT);
    CHECK(fixture.try_allocate_memory(256, impossible) == VK_ERROR_FEATURE_NOT_PRESENT);
    CHECK(fixture.try_allocate_memory(0, {}) == VK_ERROR_INITIALIZATION_FAILED);
    TestResource resource;
    const VkBufferCreateInfo no_bytes = make_buffer_info(0);
    const VkImageCreateInfo no_texels = make_image_info(0, 4);
    CHECK(vmaCreateBuffer(fixture, &no_bytes, &gpu_only_request, &resource.buffer, &resource.allocation,
                          nullptr) == VK_ERROR_INITIALIZATION_FAILED);
    CHECK(vmaCreateImage(fixture, &no_texels, &gpu_only_request, &resource.image, &resource.allocation,
                         nullptr) == VK_ERROR_INITIALIZATION_FAILED);
}

TEST_CASE("vmaFindMemoryTypeIndexFor*Info returns the type that creation selects") {
    VmaFixture fixture(generate_device());
    const VkBufferCreateInfo buffer_info = make_buffer_info(1000);
    const VkImageCreateInfo image_info = make_image_info(32, 32);
    const VmaAllocationCreateInfo automatic{.usage = VMA_MEMORY_USAGE_AUTO};
    std::uint32_t type = UINT32_MAX;
    unwrap_result(vmaFindMemoryTypeIndexForBufferInfo(fixture, &buffer_info, &readback_request, &type));
    CHECK(fixture.create_buffer(1000, readback_request).info.memoryType == type);
    unwrap_result(vmaFindMemoryTypeIndexForImageInfo(fixture, &image_info, &automatic, &type));
    CHECK(fixture.create_image(image_info, automatic).info.memoryType == type);
}

TEST_CASE("GPU_LAZILY_ALLOCATED memory is dedicated, and returns FEATURE_NOT_PRESENT without a lazy type") {
    const VmaAllocationCreateInfo lazy{.usage = VMA_MEMORY_USAGE_GPU_LAZILY_ALLOCATED};
    VmaFixture mobile(create_simulated_device("arm-mali-g68"));
    const TestResource attachment = mobile.create_image(make_transient_attachment_info(), lazy);
    CHECK(mobile.has_memory_flags(attachment, VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT));
    CHECK(mobile.get_info2(attachment).dedicatedMemory);
    CHECK(mobile.get_budget(0).statistics.blockBytes == attachment.info.size);
    CHECK(VmaFixture().try_allocate_memory(256, lazy) == VK_ERROR_FEATURE_NOT_PRESENT);
}

TEST_CASE("allocation names are copied, and pUserData is stored unchanged") {
    VmaFixture fixture(generate_device());
    char text[] = "rock";
    const TestResource tagged = fixture.create_buffer(100, {.pUserData = text});
    const TestResource named = fixture.create_buffer(
        100, {.flags = VMA_ALLOCATION_CREATE_USER_DATA_COPY_STRING_BIT, .pUserData = text});
    CHECK(tagged.info.pUserData == static_cast<void*>(text));
    CHECK_FALSE(tagged.info.pName);
    vmaSetAllocationName(fixture, tagged.allocation, text);
    vmaSetAllocationUserData(fixture, tagged.allocation, &fixture);
    text[0] = 's';
    CHECK(fixture.get_info(tagged.allocation).pUserData == &fixture);
    CHECK(fixture.get_info(tagged.allocation).pName == std::string("rock"));
    CHECK(named.info.pName == std::string("rock"));
    CHECK_FALSE(named.info.pUserData);
    vmaSetAllocationName(fixture, named.allocation, nullptr);
    CHECK_FALSE(fixture.get_info(named.allocation).pName);
}

}  // namespace ashlar::test
