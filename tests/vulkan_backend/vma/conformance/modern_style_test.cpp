// The AUTO usages, a budget, dedicated render targets, and a defragmentation pass each frame.
#include "passes.hpp"
#include "transfers.hpp"

#include <list>

namespace ashlar::test {
namespace {

/// A streamed buffer. Only its first `header.size()` bytes are initialized.
struct Asset {
    static VkBufferCreateInfo make_create_info() {
        return make_buffer_info(128 * kib, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    }

    Bytes header;
    VkBuffer buffer = VK_NULL_HANDLE;
    VmaAllocation allocation = nullptr;
};

void load_asset(VmaFixture& fixture, Asset& asset) {
    const VkBufferCreateInfo info = Asset::make_create_info();
    const VmaAllocationCreateInfo request{
        .flags = host_sequential_write | VMA_ALLOCATION_CREATE_WITHIN_BUDGET_BIT |
                 VMA_ALLOCATION_CREATE_HOST_ACCESS_ALLOW_TRANSFER_INSTEAD_BIT,
        .usage = VMA_MEMORY_USAGE_AUTO,
        .pUserData = &asset};
    unwrap_result(vmaCreateBuffer(fixture, &info, &request, &asset.buffer, &asset.allocation, nullptr));
    if (!fixture.has_memory_flags({.allocation = asset.allocation}, host_visible))
        return upload(fixture, asset.buffer, asset.header);
    unwrap_result(
        vmaCopyMemoryToAllocation(fixture, asset.header.data(), asset.allocation, 0, asset.header.size()));
}

void move_assets(VmaFixture& fixture, Moves moves) {
    std::vector<VkBuffer> retired;
    run_commands(*fixture.device, [&](VkCommandBuffer commands) {
        for (const VmaDefragmentationMove& move : moves) {
            auto& asset = *static_cast<Asset*>(fixture.get_info(move.srcAllocation).pUserData);
            retired.push_back(std::exchange(
                asset.buffer, create_unbound_buffer(*fixture.device, Asset::make_create_info())));
            unwrap_result(vmaBindBufferMemory(fixture, move.dstTmpAllocation, asset.buffer));
            record_copy(*fixture.device, commands, retired.back(), asset.buffer, asset.header.size());
        }
    });
    for (VkBuffer buffer : retired) vmaDestroyBuffer(fixture, buffer, nullptr);
}

}  // namespace

TEST_CASE("AUTO usages with per-frame defragmentation reduce blockBytes and preserve buffer data") {
    std::unique_ptr<tools::Device> opened_device = generate_device();
    const tools::EnabledFeatures features = opened_device->features;
    VmaFixture fixture(std::move(opened_device), [&](VmaAllocatorCreateInfo& info) {
        if (features.memory_budget) info.flags |= VMA_ALLOCATOR_CREATE_EXT_MEMORY_BUDGET_BIT;
        if (features.memory_priority) info.flags |= VMA_ALLOCATOR_CREATE_EXT_MEMORY_PRIORITY_BIT;
        if (features.maintenance4) info.flags |= VMA_ALLOCATOR_CREATE_KHR_MAINTENANCE4_BIT;
    });
    const TestResource target =
        fixture.create_image(make_image_info(1920, 1080, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT),
                             {.flags = dedicated, .usage = VMA_MEMORY_USAGE_AUTO, .priority = 1});
    CHECK(fixture.get_info2(target).dedicatedMemory);

    std::list<Asset> assets;
    for (std::uint32_t index = 0; index < 800; ++index)
        load_asset(fixture, assets.emplace_back(Asset{make_random_bytes(64, index)}));
    std::mt19937_64 random(3);
    assets.remove_if([&](const Asset& asset) {
        const bool is_unloaded = random() % 12 != 0;
        if (is_unloaded) vmaDestroyBuffer(fixture, asset.buffer, asset.allocation);
        return is_unloaded;
    });

    const std::uint32_t heap =
        fixture.device->memory.memoryTypes[fixture.get_info(assets.front().allocation).memoryType].heapIndex;
    const VmaBudget before = fixture.get_budget(heap);
    std::uint32_t frame = 0;
    defragment(fixture, {.maxBytesPerPass = mib}, [&](Moves moves) {
        vmaSetCurrentFrameIndex(fixture, ++frame);
        move_assets(fixture, moves);
    });
    const VmaBudget after = fixture.get_budget(heap);
    CHECK(frame > 1);
    CHECK(after.statistics.blockBytes < before.statistics.blockBytes);
    CHECK(after.statistics.allocationBytes == before.statistics.allocationBytes);
    for (const Asset& asset : assets) {
        CHECK(download(fixture, asset.buffer, asset.header.size()) == asset.header);
        vmaDestroyBuffer(fixture, asset.buffer, asset.allocation);
    }
}

}  // namespace ashlar::test
