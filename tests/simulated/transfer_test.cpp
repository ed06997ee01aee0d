#include "device_fixture.hpp"

TEST_CASE_METHOD(DeviceFixture, "a submission executes only when the host waits for it or for a later one") {
    const MappedBuffer target = create_mapped_buffer(Bytes(8, 0));
    const std::uint8_t update[] = {1, 2, 3, 4};
    vk.vkCmdFillBuffer(commands, target.buffer, 4, VK_WHOLE_SIZE, 0x07070707);
    vk.vkCmdUpdateBuffer(commands, target.buffer, 0, 4, update);
    const VkFenceCreateInfo info{};
    VkFence fences[3]{};
    for (VkFence& fence : fences) vk.vkCreateFence(device, &info, nullptr, &fence);
    const auto wait = [&](VkFence fence) {
        return vk.vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX);
    };
    CHECK_VALIDATION_ERROR("endless-wait", wait(fences[0]));
    vk.vkQueueSubmit(gpu.queue, 0, nullptr, fences[0]);
    submit(fences[1]);
    vk.vkQueueSubmit(gpu.queue, 0, nullptr, fences[2]);

    CHECK(wait(fences[0]) == VK_SUCCESS);
    CHECK(vk.vkGetFenceStatus(device, fences[1]) == VK_NOT_READY);
    CHECK(target.get_bytes() == Bytes(8, 0));
    CHECK_VALIDATION_ERROR("vkResetFences-pFences-01123", vk.vkResetFences(device, 1, &fences[1]));
    CHECK_VALIDATION_ERROR("vkResetCommandPool-commandPool-00040", vk.vkResetCommandPool(device, pool, 0));
    CHECK(wait(fences[2]) == VK_SUCCESS);
    CHECK(vk.vkGetFenceStatus(device, fences[1]) == VK_SUCCESS);
    CHECK(target.get_bytes() == Bytes{1, 2, 3, 4, 7, 7, 7, 7});
    CHECK_VALIDATION_ERROR("vkQueueSubmit-fence-00063", vk.vkQueueSubmit(gpu.queue, 0, nullptr, fences[0]));
}

TEST_CASE_METHOD(DeviceFixture, "destroying a resource that a command uses is a validation error") {
    const MappedBuffer source = create_mapped_buffer(Bytes(8, 1));
    const MappedBuffer target = create_mapped_buffer(Bytes(8, 0));
    copy_buffer(source.buffer, target.buffer, {0, 0, 8});
    SECTION("before it is submitted") {
        vk.vkDestroyBuffer(device, source.buffer, nullptr);
        CHECK_VALIDATION_ERROR("vkQueueSubmit-pCommandBuffers-00070", submit_and_wait());
    }
    SECTION("while it is pending") {
        submit();
        CHECK_VALIDATION_ERROR("vkFreeMemory-memory-00677", vk.vkFreeMemory(device, source.memory, nullptr));
        CHECK_VALIDATION_ERROR("vkDestroyBuffer-buffer-00922",
                               vk.vkDestroyBuffer(device, source.buffer, nullptr));
        vk.vkDeviceWaitIdle(device);
    }
    CHECK(target.get_bytes() == Bytes(8, 0));
}

TEST_CASE_METHOD(DeviceFixture, "invalid buffer copies are validation errors") {
    VkDeviceMemory memory = allocate(local_type);
    VkBuffer whole = bind_buffer(create_buffer(256), memory);
    VkBuffer alias = bind_buffer(create_buffer(64, VK_BUFFER_USAGE_TRANSFER_DST_BIT), memory, 64);
    CHECK_VALIDATION_ERROR("vkCmdCopyBuffer-srcBuffer-00118", copy_buffer(alias, whole, {0, 0, 8}),
                           submit_and_wait());
    CHECK_VALIDATION_ERROR("vkCmdCopyBuffer-size-00115", copy_buffer(whole, alias, {250, 0, 8}));
    CHECK_VALIDATION_ERROR("vkCmdCopyBuffer-size-00116", copy_buffer(whole, alias, {0, 60, 8}));
    CHECK_VALIDATION_ERROR("VkBufferCopy-size-01988", copy_buffer(whole, alias, {0, 0, 0}));
    CHECK_VALIDATION_ERROR("vkCmdCopyBuffer-pRegions-00117", copy_buffer(whole, alias, {57, 0, 8}),
                           submit_and_wait());
    CHECK_VALIDATION_ERROR("vkCmdFillBuffer-dstOffset-00025", vk.vkCmdFillBuffer(commands, whole, 2, 4, 0));
    CHECK_VALIDATION_ERROR("unbound-resource", copy_buffer(whole, create_buffer(8), {0, 0, 8}));
}

TEST_CASE_METHOD(DeviceFixture, "transfers that access the same bytes need a barrier") {
    VkBuffer all = bind_buffer(create_buffer(256), allocate(local_type));
    const auto run_two_copies = [&](VkBufferCopy second, const auto& between) {
        copy_buffer(all, all, {0, 64, 8});
        between();
        copy_buffer(all, all, second);
        submit_and_wait();
    };
    const auto no_barrier = [] {};
    const auto record_buffer_barrier = [&](VkDeviceSize size) {
        const VkBufferMemoryBarrier part{
            .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT, .buffer = all, .offset = 64, .size = size};
        vk.vkCmdPipelineBarrier(commands, transfer, transfer, 0, 0, nullptr, 1, &part, 0, nullptr);
    };
    run_two_copies({0, 72, 8}, no_barrier);
    run_two_copies({64, 0, 8}, [&] { record_barrier(); });
    run_two_copies({64, 128, 8}, [&] { record_buffer_barrier(8); });
    run_two_copies({128, 0, 8}, [&] { record_barrier(0); });
    CHECK_VALIDATION_ERROR("read-after-write", run_two_copies({71, 128, 8}, no_barrier));
    CHECK_VALIDATION_ERROR("write-after-write", run_two_copies({128, 57, 8}, no_barrier));
    CHECK_VALIDATION_ERROR("write-after-read", run_two_copies({128, 0, 8}, no_barrier));
    CHECK_VALIDATION_ERROR("read-after-write", run_two_copies({64, 128, 8}, [&] { record_barrier(0); }));
    CHECK_VALIDATION_ERROR("read-after-write",
                           run_two_copies({64, 128, 8}, [&] { record_buffer_barrier(7); }));
}

TEST_CASE_METHOD(DeviceFixture, "a sparse buffer accesses the pages bound to it") {
    constexpr VkDeviceSize page = 64 * kib;
    VkBuffer sparse = create_buffer(3 * page, buffer_transfer_usage, VK_BUFFER_CREATE_SPARSE_BINDING_BIT);
    const MappedBuffer backing = create_mapped_buffer(Bytes(2 * page, 0));
    const auto bind_page = [&](VkDeviceSize at, VkDeviceSize memory_offset) {
        const VkSparseMemoryBind bind{at, page, backing.memory, memory_offset};
        const VkSparseBufferMemoryBindInfo binds{sparse, 1, &bind};
        const VkBindSparseInfo batch{.bufferBindCount = 1, .pBufferBinds = &binds};
        vk.vkQueueBindSparse(gpu.queue, 1, &batch, VK_NULL_HANDLE);
    };
    CHECK_VALIDATION_ERROR("VkSparseMemoryBind-resourceOffset-09491", bind_page(0, 4096));
    bind_page(0, page);
    bind_page(page, 0);
    copy_buffer(create_mapped_buffer({1, 2}).buffer, sparse, {0, page - 1, 2});
    submit_and_wait();
    CHECK(backing.data[2 * page - 1] == 1);
    CHECK(backing.data[0] == 2);
    CHECK_VALIDATION_ERROR("unbound-resource", vk.vkCmdFillBuffer(commands, sparse, 2 * page, 4, 0),
                           submit_and_wait());
}
