// The rules that tests/specification relies on: each violation is reported.
#include "device_fixture.hpp"
#include "simulated/newer_vulkan.hpp"

#include <unistd.h>

#ifndef _WIN32  // Windows has no file descriptor imports.
TEST_CASE_METHOD(DeviceFixture, "a file descriptor import is checked against the exported memory") {
    constexpr auto opaque_fd = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    const VkExportMemoryAllocateInfo exported{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, nullptr,
                                              opaque_fd};
    const VkMemoryGetFdInfoKHR request{.memory = allocate(local_type, kib, &exported),
                                       .handleType = opaque_fd};
    VkImportMemoryFdInfoKHR import{VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, nullptr, opaque_fd};
    vk.vkGetMemoryFdKHR(device, &request, &import.fd);
    CHECK_VALIDATION_ERROR("VkMemoryAllocateInfo-allocationSize-01742",
                           allocate(coherent_type, kib, &import));
    CHECK(dup(import.fd) == -1);  // it was consumed
    CHECK_VALIDATION_ERROR("VkImportMemoryFdInfoKHR-handleType-00670", allocate(local_type, kib, &import));
    vk.vkGetMemoryFdKHR(device, &request, &import.fd);
    const VkMemoryDedicatedAllocateInfo dedicated{
        VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, &import, {}, create_buffer(kib)};
    CHECK_VALIDATION_ERROR("VkMemoryDedicatedAllocateInfo-buffer-01879",
                           allocate(local_type, kib, &dedicated));
}
#endif

TEST_CASE_METHOD(DeviceFixture, "a host pointer import is checked against minImportedHostPointerAlignment") {
    alignas(4096) static std::byte pages[8192];
    const VkImportMemoryHostPointerInfoEXT pointer{
        VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, nullptr,
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT, pages};
    CHECK_VALIDATION_ERROR("VkMemoryAllocateInfo-allocationSize-01745",
                           allocate(coherent_type, 5000, &pointer));
    CHECK_VALIDATION_ERROR("VkMemoryAllocateInfo-memoryTypeIndex-01744",
                           allocate(local_type, 8192, &pointer));
}

TEST_CASE_METHOD(DeviceFixture, "a bind checks the allocate flags that the resource requires") {
    CHECK_VALIDATION_ERROR(
        "vkBindBufferMemory-buffer-09201",
        bind_buffer(create_buffer(64, buffer_transfer_usage,
                                  VK_BUFFER_CREATE_DESCRIPTOR_BUFFER_CAPTURE_REPLAY_BIT_EXT),
                    allocate(local_type)));
    CHECK_VALIDATION_ERROR(
        "vkBindBufferMemory-buffer-11408",
        bind_buffer(create_buffer(64, simulated::usage_descriptor_heap), allocate(local_type)));
    CHECK_VALIDATION_ERROR("VkBufferCreateInfo-usage-10764",
                           create_buffer(64, buffer_transfer_usage | simulated::usage_tile_memory));
    VkImageCreateInfo info = make_image_info({4, 4, 1});
    info.flags = VK_IMAGE_CREATE_DESCRIPTOR_BUFFER_CAPTURE_REPLAY_BIT_EXT;
    CHECK_VALIDATION_ERROR("vkBindImageMemory-image-09202",
                           bind_image(create_image(info), allocate(local_type)));

    info.flags = 0;
    info.mipLevels = 2;
    info.initialLayout = simulated::zero_initialized_layout;
    VkImage zeroed = create_image(info);
    CHECK_VALIDATION_ERROR("zero-initialized-memory", bind_image(zeroed, allocate(local_type)));
    CHECK_VALIDATION_ERROR("VkImageMemoryBarrier-oldLayout-10768",
                           transition_layout(zeroed, info.initialLayout, VK_IMAGE_LAYOUT_GENERAL,
                                             {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}));
    CHECK_VALIDATION_ERROR("VkImageMemoryBarrier-newLayout-01198",
                           transition_layout(zeroed, VK_IMAGE_LAYOUT_GENERAL, info.initialLayout));
}

TEST_CASE_METHOD(DeviceFixture, "memory requirements are not available for every image") {
    const VkExternalMemoryImageCreateInfo external{
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, nullptr,
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_ANDROID_HARDWARE_BUFFER_BIT_ANDROID};
    const VkImageSwapchainCreateInfoKHR swapchain{VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR};
    const simulated::ExternalFormat format{.externalFormat = 7};
    VkImageCreateInfo info = make_image_info({4, 4, 1});
    const VkDeviceImageMemoryRequirements query{.pCreateInfo = &info};
    VkMemoryRequirements2 result{};
    info.pNext = &external;
    CHECK_VALIDATION_ERROR("VkImageMemoryRequirementsInfo2-image-01897",
                           get_image_requirements(create_image(info)));
    info.pNext = &swapchain;
    CHECK_VALIDATION_ERROR("VkDeviceImageMemoryRequirements-pCreateInfo-06416",
                           vk.vkGetDeviceImageMemoryRequirements(device, &query, &result));
    info.pNext = &format;
    CHECK_VALIDATION_ERROR("VkDeviceImageMemoryRequirements-pNext-06996",
                           vk.vkGetDeviceImageMemoryRequirements(device, &query, &result));
}

struct ExtensionFixture : DeviceFixture {
    ExtensionFixture()
        : DeviceFixture({.instance_api_version = VK_API_VERSION_1_1,
                         .transfer_queue_granularity = VkExtent3D{8, 8, 8},
                         .maintenance9 = true}) {}
};

TEST_CASE_METHOD(ExtensionFixture, "barriers are checked against depth slices, aspects and stencil usage") {
    VkImageCreateInfo info = make_image_info({4, 4, 4});
    info.flags = VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT;
    info.mipLevels = 2;
    VkImage volume = bind_image(create_image(info), allocate(local_type));
    CHECK_VALIDATION_ERROR(
        "VkImageMemoryBarrier-maintenance9-10799",
        transition_layout(volume, {}, VK_IMAGE_LAYOUT_GENERAL, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 2, 0, 1}));
    CHECK_VALIDATION_ERROR(
        "partial-volume-barrier",
        transition_layout(volume, {}, VK_IMAGE_LAYOUT_GENERAL, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}));

    const VkImageStencilUsageCreateInfo stencil{VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO, nullptr,
                                                VK_IMAGE_USAGE_SAMPLED_BIT};
    info = make_image_info({4, 4, 1}, VK_FORMAT_D32_SFLOAT_S8_UINT);
    info.pNext = &stencil;
    VkImage depth_stencil = bind_image(create_image(info), allocate(local_type));
    const VkImageSubresourceRange range{VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT, 0, 1, 0, 1};
    CHECK_VALIDATION_ERROR(
        "VkImageMemoryBarrier-aspectMask-08703",
        transition_layout(depth_stencil, {}, VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL, range));
    CHECK_VALIDATION_ERROR("VkImageMemoryBarrier-oldLayout-01213",
                           transition_layout(depth_stencil, {}, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, range));
}

TEST_CASE_METHOD(ExtensionFixture, "the transfer queue rejects depth and unaligned regions") {
    const VkCommandPoolCreateInfo pool_info{.queueFamilyIndex = 1};
    vk.vkCreateCommandPool(device, &pool_info, nullptr, &pool);
    const VkCommandBufferAllocateInfo allocate_info{.commandPool = pool, .commandBufferCount = 1};
    vk.vkAllocateCommandBuffers(device, &allocate_info, &commands);
    begin_recording();
    const auto read_image = [&](VkFormat format, VkImageAspectFlags aspect, std::uint32_t width) {
        const VkBufferImageCopy region{.imageSubresource = {aspect, 0, 0, 1}, .imageExtent = {width, 8, 1}};
        vk.vkCmdCopyImageToBuffer(
            commands, bind_image(create_image(make_image_info({16, 16, 1}, format)), allocate(local_type)),
            VK_IMAGE_LAYOUT_GENERAL, create_mapped_buffer(Bytes(kib)).buffer, 1, &region);
    };
    CHECK_VALIDATION_ERROR("vkCmdCopyImageToBuffer-imageOffset-07747",
                           read_image(VK_FORMAT_R8_UNORM, VK_IMAGE_ASPECT_COLOR_BIT, 4));
    CHECK_VALIDATION_ERROR("vkCmdCopyImageToBuffer-commandBuffer-10216",
                           read_image(VK_FORMAT_D32_SFLOAT, VK_IMAGE_ASPECT_DEPTH_BIT, 8));
}

TEST_CASE_METHOD(ExtensionFixture, "a 1.1 instance may call only the extension's tool query") {
    const auto query_tools = [&](const char* name) {
        std::uint32_t count = 0;
        gpu.instance_function<PFN_vkGetPhysicalDeviceToolProperties>(name)(gpu.physical_device, &count,
                                                                           nullptr);
    };
    query_tools("vkGetPhysicalDeviceToolPropertiesEXT");
    CHECK_VALIDATION_ERROR("instance-api-version", query_tools("vkGetPhysicalDeviceToolProperties"));
}
