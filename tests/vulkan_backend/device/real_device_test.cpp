// Tests that need a real driver and the validation layer.
#include "device/check.hpp"
#include "device/vulkan_device.hpp"
#include "support/allocator_fixture.hpp"

namespace ashlar::test {

TEST_CASE("resources of each intent are valid on a real driver, on Vulkan 1.0 and the latest") {
    const tools::VulkanDevice device(
        {.max_api_version = GENERATE(VK_API_VERSION_1_0, VK_HEADER_VERSION_COMPLETE), .validate = true});
    {
        Allocator allocator = unwrap_result(Allocator::create(tools::make_allocator_options(device)));
        std::vector<Allocation> allocations;
        for (const Intent intent : {Intent::gpu, Intent::upload, Intent::readback, Intent::dynamic})
            allocations.push_back(unwrap_result(allocator.create_buffer(
                make_buffer_info(1000), {.intent = intent, .priority = 1, .name = "buffer"})));
        allocations.push_back(unwrap_result(allocator.create_image(
            make_transient_attachment_info(), {.intent = Intent::target, .name = "transient"})));
        allocations.push_back(unwrap_result(
            allocator.create_image(make_image_info(100, 100), {.dedicated = Dedicated::always})));
        if (device.features.buffer_device_address) {
            const Buffer addressed = unwrap_result(
                allocator.create_buffer(make_buffer_info(64, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT)));
            CHECK(unwrap_result(addressed.device_address()) != 0);
        }
        const Allocation shared = unwrap_result(allocator.allocate(
            unwrap_result(allocator.image_requirements(make_image_info(64, 64))), {.may_alias = true}));
        const Alias<VkImage> alias =
            unwrap_result(allocator.create_image_alias(shared, make_image_info(32, 32)));

        const std::uint64_t written = 0x0123456789ABCDEF;
        std::uint64_t read = 0;
        unwrap_result(allocations[2].write(&written, 8, 992));
        unwrap_result(allocations[2].read(&read, 8, 992));
        CHECK(read == written);
        CHECK(allocator.budget(0).budget > 0);
    }
    CHECK(device.validation_errors() == no_messages);
}

namespace {

void bind_sparse_pages(const tools::Device& device) {
    Allocator allocator = unwrap_result(Allocator::create(tools::make_allocator_options(device)));
    VkBufferCreateInfo info = make_buffer_info(mib);
    info.flags = VK_BUFFER_CREATE_SPARSE_BINDING_BIT;
    VkBuffer buffer = VK_NULL_HANDLE;
    tools::check(device.vk.vkCreateBuffer(device.device, &info, nullptr, &buffer), "vkCreateBuffer");
    VkMemoryRequirements page{};
    device.vk.vkGetBufferMemoryRequirements(device.device, buffer, &page);
    page.size = page.alignment;

    std::array<Allocation, 4> pages;
    unwrap_result(allocator.allocate_pages(page, {}, pages.data(), pages.size()));
    std::array<VkSparseMemoryBind, 4> binds{};
    for (std::size_t index = 0; index < pages.size(); ++index)
        binds[index] = {index * page.size, page.size, pages[index].memory(), pages[index].offset()};
    const VkSparseBufferMemoryBindInfo buffer_binds{buffer, 4, binds.data()};
    const VkBindSparseInfo batch{
        .sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO, .bufferBindCount = 1, .pBufferBinds = &buffer_binds};
    tools::check(device.vk.vkQueueBindSparse(device.queue, 1, &batch, VK_NULL_HANDLE), "vkQueueBindSparse");
    tools::check(device.vk.vkQueueWaitIdle(device.queue), "vkQueueWaitIdle");
    device.vk.vkDestroyBuffer(device.device, buffer, nullptr);
    CHECK(device.validation_errors() == no_messages);
}

}  // namespace

TEST_CASE("pages bind to a sparse buffer, also on a real driver that has sparse binding") {
    bind_sparse_pages(tools::SimulatedDevice(SmallBar::load_layout()));
    const tools::VulkanDevice real({.validate = true});
    if (real.features.sparse_binding) bind_sparse_pages(real);
}

}  // namespace ashlar::test
