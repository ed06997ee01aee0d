#include "vma_fixture.hpp"

#include <nlohmann/json.hpp>

namespace ashlar::test {
namespace {

nlohmann::json parse_stats_string(VmaAllocator allocator, VkBool32 detailed) {
    char* text = nullptr;
    vmaBuildStatsString(allocator, &text, detailed);
    nlohmann::json dump = nlohmann::json::parse(text);
    vmaFreeStatsString(allocator, text);
    return dump;
}

void enable_memory_budget(VmaAllocatorCreateInfo& info) {
    info.flags = VMA_ALLOCATOR_CREATE_EXT_MEMORY_BUDGET_BIT;
}

}  // namespace

TEST_CASE("statistics and budgets count live allocations and blocks") {
    VmaFixture fixture(generate_device());
    CHECK(fixture.get_total_statistics().allocationSizeMin == VK_WHOLE_SIZE);
    const TestResource small = fixture.allocate_memory(1024);
    fixture.destroy(fixture.allocate_memory(2000));
    fixture.allocate_memory(30 * kib);
    fixture.allocate_memory(500 * kib, {.flags = dedicated, .usage = VMA_MEMORY_USAGE_GPU_ONLY});

    VmaTotalStatistics totals{};
    vmaCalculateStatistics(fixture, &totals);
    const std::uint32_t heap = fixture.device->memory.memoryTypes[small.info.memoryType].heapIndex;
    const VmaBudget budget = fixture.get_budget(heap);
    for (const VmaStatistics& statistics :
         {totals.total.statistics, totals.memoryType[small.info.memoryType].statistics,
          totals.memoryHeap[heap].statistics, budget.statistics}) {
        CHECK(statistics.allocationCount == 3);
        CHECK(statistics.allocationBytes == 531 * kib);
        CHECK(statistics.blockCount == 2);
        CHECK(statistics.blockBytes == fixture.get_info2(small).blockSize + 500 * kib);
    }
    CHECK(totals.total.allocationSizeMin == 1024);
    CHECK(totals.total.allocationSizeMax == 500 * kib);
    CHECK(totals.total.unusedRangeCount > 0);
    CHECK(budget.usage == budget.statistics.blockBytes);
    CHECK(budget.budget / mib == fixture.device->memory.memoryHeaps[heap].size * 8 / 10 / mib);
}

TEST_CASE("pool statistics count only the pool's blocks, including dedicated ones") {
    VmaFixture fixture;
    VmaPool pool = fixture.create_pool({});
    fixture.allocate_memory(kib, {.pool = fixture.create_pool({})});
    const TestResource shared = fixture.allocate_memory(kib, {.pool = pool});
    fixture.allocate_memory(2 * kib, {.flags = dedicated, .pool = pool});
    fixture.destroy(fixture.allocate_memory(4 * kib, {.flags = dedicated, .pool = pool}));

    VmaDetailedStatistics walked{};
    vmaCalculatePoolStatistics(fixture, pool, &walked);
    for (const VmaStatistics& statistics : {fixture.get_pool_statistics(pool), walked.statistics}) {
        CHECK(statistics.allocationCount == 2);
        CHECK(statistics.allocationBytes == 3 * kib);
        CHECK(statistics.blockCount == 2);
        CHECK(statistics.blockBytes == fixture.get_info2(shared).blockSize + 2 * kib);
    }
}

TEST_CASE("vmaGetHeapBudgets writes exactly memoryHeapCount entries") {
    const VmaFixture fixture(generate_device());
    const std::uint32_t heaps = fixture.device->memory.memoryHeapCount;
    std::vector<VmaBudget> budgets(heaps + 1, {.budget = 1});
    vmaGetHeapBudgets(fixture, budgets.data());
    CHECK(budgets[heaps - 1].budget > 1);
    CHECK(budgets[heaps].budget == 1);
}

TEST_CASE("budgets are refreshed by vmaSetCurrentFrameIndex and after 100 allocations") {
    VmaFixture fixture(enable_memory_budget);
    VkDeviceSize allowed = 100 * mib;
    fixture.get_simulated_device().override_budget(
        [&](std::uint32_t, tools::HeapBudget& heap) { heap.budget = allowed; });
    vmaSetCurrentFrameIndex(fixture, 1);
    CHECK(fixture.get_budget(0).budget == 100 * mib);

    allowed = 50 * mib;
    for (int count = 0; count < 100; ++count) fixture.allocate_memory(256);
    CHECK(fixture.get_budget(0).budget == 50 * mib);
    fixture.get_simulated_device().override_budget({});
}

TEST_CASE("WITHIN_BUDGET fails with null outputs, and a retry without it succeeds") {
    VmaFixture fixture(enable_memory_budget);
    fixture.get_simulated_device().override_budget(
        [](std::uint32_t, tools::HeapBudget& heap) { heap.budget = 100 * mib; });
    vmaSetCurrentFrameIndex(fixture, 1);
    const VmaAllocationCreateInfo within_budget{.flags = dedicated | VMA_ALLOCATION_CREATE_WITHIN_BUDGET_BIT};
    TestResource resource = fixture.create_buffer(mib, within_budget);
    const VkBufferCreateInfo large = make_buffer_info(200 * mib);
    CHECK(vmaCreateBuffer(fixture, &large, &within_budget, &resource.buffer, &resource.allocation, nullptr) ==
          VK_ERROR_OUT_OF_DEVICE_MEMORY);
    CHECK_FALSE(resource.buffer);
    CHECK_FALSE(resource.allocation);
    CHECK(fixture.has_memory_flags(fixture.create_buffer(200 * mib), device_local));
}

TEST_CASE("freeing 2,000 MiB leaves at most 256 MiB committed without vmaSetCurrentFrameIndex") {
    VmaFixture fixture;
    std::vector<TestResource> level(200);
    for (TestResource& resource : level) resource = fixture.allocate_memory(10 * mib);
    for (const TestResource& resource : level) fixture.destroy(resource);
    CHECK(fixture.get_simulated_device().committed_bytes() <= 256 * mib);
}

TEST_CASE("vmaBuildStatsString follows VMA's JSON schema") {
    VmaFixture fixture(generate_device());
    const std::string name = "a \"rock\" \\ on\ntwo lines";
    const TestResource buffer = fixture.create_buffer(1024, {.pUserData = &fixture});
    vmaSetAllocationName(fixture, buffer.allocation, name.c_str());
    const TestResource image = fixture.create_image(make_image_info(64, 64), {.flags = dedicated});
    VmaPool pool = fixture.create_pool({.blockSize = mib});
    vmaSetPoolName(fixture, pool, "staging");
    const TestResource pooled = fixture.allocate_memory(4096, {.flags = persistently_mapped, .pool = pool});
    const auto format_type_key = [](const TestResource& resource) {
        return std::format("Type {}", resource.info.memoryType);
    };

    CHECK_FALSE(parse_stats_string(fixture, VK_FALSE).contains("DefaultPools"));
    const nlohmann::json dump = parse_stats_string(fixture, VK_TRUE);
    const auto dump_value = [&](const std::string& path) {
        return dump.at(nlohmann::json::json_pointer(path)).dump();
    };
    CHECK(dump_value("/General/API") == R"("Vulkan")");
    CHECK(dump_value("/Total/AllocationCount") == "3");
    CHECK(dump_value("/MemoryInfo/Heap 0/Budget/BudgetBytes") ==
          std::to_string(fixture.get_budget(0).budget));
    std::uint32_t local_heap = 0;
    while (!(fixture.device->memory.memoryHeaps[local_heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT))
        ++local_heap;
    CHECK(dump_value(std::format("/MemoryInfo/Heap {}/Flags/0", local_heap)) == R"("DEVICE_LOCAL")");

    const std::string block = "/DefaultPools/" + format_type_key(buffer) + "/Blocks/0";
    CHECK(dump_value(block + "/TotalBytes") == std::to_string(fixture.get_info2(buffer).blockSize));
    CHECK(dump_value(block + "/Suballocations/0/Name") == nlohmann::json(name).dump());
    CHECK(dump_value(block + "/Suballocations/0/Type") == R"("BUFFER")");
    CHECK(dump_value(block + "/Suballocations/0/Usage") == "3");
    CHECK(dump_value(block + "/Suballocations/0/CustomData").front() == '"');
    CHECK(dump_value("/DefaultPools/" + format_type_key(image) + "/DedicatedAllocations/0") ==
          R"({"Size":)" + std::to_string(image.info.size) + R"(,"Type":"IMAGE_OPTIMAL","Usage":4})");
    CHECK(
        dump_value("/CustomPools/" + format_type_key(pooled) + "/0") ==
        R"({"Blocks":{"0":{"Allocations":1,"MapRefCount":1,"Suballocations":[)"
        R"({"Offset":0,"Size":4096,"Type":"UNKNOWN","Usage":0},{"Offset":4096,"Size":1044480,"Type":"FREE"}],)"
        R"("TotalBytes":1048576,"UnusedBytes":1044480,"UnusedRanges":1}},"DedicatedAllocations":[],)"
        R"("Name":"0 - staging","PreferredBlockSize":1048576})");
}

}  // namespace ashlar::test
