#include "support/host_callbacks.hpp"
#include "vma_fixture.hpp"

#include <map>
#include <nlohmann/json.hpp>

namespace ashlar::test {
namespace {

struct VirtualBlock {
    explicit VirtualBlock(const VmaVirtualBlockCreateInfo& info) {
        unwrap_result(vmaCreateVirtualBlock(&info, &handle));
    }
    ~VirtualBlock() {  // NOLINT(bugprone-exception-escape): CHECK records a failure, and doesn't throw
        vmaClearVirtualBlock(handle);
        vmaDestroyVirtualBlock(handle);
        CHECK_THAT(take_failed_assertion(), Catch::Matchers::Equals(""));
    }

    /// Returns the offset, or UINT64_MAX if the allocation fails.
    VkDeviceSize allocate(const VmaVirtualAllocationCreateInfo& info) {
        VkDeviceSize offset = 0;
        result = vmaVirtualAllocate(handle, &info, &last, &offset);
        return offset;
    }

    VmaVirtualBlock handle = nullptr;
    VmaVirtualAllocation last = VK_NULL_HANDLE;
    VkResult result = VK_SUCCESS;
};

}  // namespace

TEST_CASE("zero-initialized VkAllocationCallbacks select the system allocator") {
    const VkAllocationCallbacks none{};
    CHECK(VirtualBlock({.size = kib, .pAllocationCallbacks = &none}).allocate({.size = 1}) == 0);
}

TEST_CASE(
    "a 128 GiB virtual block uses under 64 KiB of host memory, accepts alignment 0 and starts at offset 0") {
    CountingHost host;
    const VkAllocationCallbacks callbacks = make_allocation_callbacks(host);
    {
        VirtualBlock block({.size = 128 * gib, .pAllocationCallbacks = &callbacks});
        for (VkDeviceSize count = 0; count < 10; ++count)
            CHECK(block.allocate({.size = 1001}) == count * 1001);
        CHECK(host.get_live_bytes() > 0);
        CHECK(host.get_live_bytes() < 64 * kib);
    }
    CHECK(host.get_live_bytes() == 0);
}

TEST_CASE("a virtual block reports allocation info, statistics and JSON for its ranges") {
    VirtualBlock block({.size = 1000, .flags = GENERATE(0U, 1U)});
    CHECK(vmaIsVirtualBlockEmpty(block.handle));
    // In a linear block, VMA's statistics omit ranges without user data.
    block.allocate({.size = 100, .pUserData = &block});
    CHECK(block.allocate({.size = 50, .alignment = 128, .pUserData = &block}) == 128);
    VmaVirtualAllocationInfo info{};
    vmaGetVirtualAllocationInfo(block.handle, block.last, &info);
    CHECK(std::tuple(info.offset, info.size, info.pUserData) == std::tuple(128U, 50U, &block));
    vmaSetVirtualAllocationUserData(block.handle, block.last, &info);
    vmaGetVirtualAllocationInfo(block.handle, block.last, &info);
    CHECK(info.pUserData == &info);

    VmaStatistics brief{};
    vmaGetVirtualBlockStatistics(block.handle, &brief);
    CHECK(std::vector<VkDeviceSize>{brief.blockCount, brief.blockBytes, brief.allocationCount,
                                    brief.allocationBytes} == std::vector<VkDeviceSize>{1, 1000, 2, 150});
    VmaDetailedStatistics full{};
    vmaCalculateVirtualBlockStatistics(block.handle, &full);
    CHECK(std::vector<VkDeviceSize>{full.unusedRangeCount, full.unusedRangeSizeMin, full.unusedRangeSizeMax,
                                    full.allocationSizeMin} == std::vector<VkDeviceSize>{2, 28, 822, 50});
    char* text = nullptr;
    vmaBuildVirtualBlockStatsString(block.handle, &text, VK_TRUE);
    const auto dump = nlohmann::json::parse(text);
    vmaFreeVirtualBlockStatsString(block.handle, text);
    CHECK(dump.at("Stats").at("AllocationBytes").dump() == "150");
    CHECK(dump.at("Details").at("Suballocations").at(2).at("Offset").dump() == "128");

    CHECK(block.allocate({.size = 823}) == UINT64_MAX);
    CHECK(block.result == VK_ERROR_OUT_OF_DEVICE_MEMORY);
    CHECK_FALSE(block.last);
    vmaVirtualFree(block.handle, VK_NULL_HANDLE);
    CHECK_FALSE(vmaIsVirtualBlockEmpty(block.handle));
    vmaClearVirtualBlock(block.handle);
    CHECK(block.allocate({.size = 1000}) == 0);
    vmaDestroyVirtualBlock(nullptr);
}

TEST_CASE("virtual allocation supports UPPER_ADDRESS, STRATEGY_MIN_MEMORY and STRATEGY_MIN_OFFSET") {
    VirtualBlock linear({.size = 1000, .flags = VMA_VIRTUAL_BLOCK_CREATE_LINEAR_ALGORITHM_BIT});
    CHECK(linear.allocate({100, 64, VMA_VIRTUAL_ALLOCATION_CREATE_UPPER_ADDRESS_BIT}) == 896);

    VirtualBlock block({.size = 100000});
    std::vector<VmaVirtualAllocation> holes;
    for (const VkDeviceSize size : {5000U, 1000U}) {
        block.allocate({.size = size});
        holes.push_back(block.last);
        block.allocate({.size = 10});
    }
    for (VmaVirtualAllocation hole : holes) vmaVirtualFree(block.handle, hole);
    CHECK(block.allocate({900, 1, VMA_VIRTUAL_ALLOCATION_CREATE_STRATEGY_MIN_MEMORY_BIT}) == 5010);
    vmaVirtualFree(block.handle, block.last);
    CHECK(block.allocate({900, 1, VMA_VIRTUAL_ALLOCATION_CREATE_STRATEGY_MIN_OFFSET_BIT}) == 0);
}

TEST_CASE("virtual allocations never overlap, and fail only if no hole fits") {
    constexpr VkDeviceSize size = 200000;
    VirtualBlock block({.size = size});
    std::map<VkDeviceSize, std::pair<VkDeviceSize, VmaVirtualAllocation>> live;  // by offset: end and handle
    std::mt19937_64 random(5);
    int mismatch_count = 0;
    int failure_count = 0;
    for (int step = 0; step < 3000; ++step) {
        if (random() % 5 < 2 && !live.empty()) {
            const auto victim = std::next(live.begin(), static_cast<long>(random() % live.size()));
            vmaVirtualFree(block.handle, victim->second.second);
            live.erase(victim);
            continue;
        }
        const VmaVirtualAllocationCreateInfo info{sample_log_uniform(random, 1, 8000), bit(random() % 8)};
        const VkDeviceSize offset = block.allocate(info);
        bool fits_somewhere = false;
        bool is_in_a_hole = false;
        const auto visit_hole = [&](VkDeviceSize begin, VkDeviceSize end) {
            fits_somewhere |= align_up(begin, info.alignment) + info.size <= end;
            is_in_a_hole |= begin <= offset && offset + info.size <= end && offset % info.alignment == 0;
        };
        VkDeviceSize cursor = 0;
        for (const auto& [begin, range] : live) visit_hole(std::exchange(cursor, range.first), begin);
        visit_hole(cursor, size);
        if (block.last) live[offset] = {offset + info.size, block.last};
        mismatch_count += block.last ? !is_in_a_hole : fits_somewhere;
        failure_count += !block.last;
    }
    CHECK(mismatch_count == 0);
    CHECK(failure_count > 0);
}

}  // namespace ashlar::test
