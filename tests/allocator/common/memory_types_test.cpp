#include "support/allocator_fixture.hpp"

#include <map>

namespace ashlar::test {

TEST_CASE("each Intent selects the expected memory type on each layout") {
    struct Types {
        std::uint32_t gpu_buffer, gpu_image, upload, readback, dynamic, transient;
        bool is_unified;
    };
    // Derived from each layout's memory property flags.
    const std::map<std::string, Types> expected{
        {"amd-rx-6650-xt-windows", {0, 0, 1, 3, 2, 0, false}},
        {"amd-rx-7800-xt-radv-rebar", {0, 0, 2, 5, 3, 0, false}},
        {"amd-vega-11-apu-windows", {2, 0, 1, 3, 2, 0, true}},
        {"apple-m2-moltenvk", {1, 0, 1, 1, 1, 2, true}},
        {"arm-mali-g68", {0, 0, 0, 1, 0, 2, true}},
        {"intel-uhd-windows", {1, 0, 1, 2, 1, 0, true}},
        {"nvidia-gtx-1660-small-bar", {1, 1, 2, 3, 4, 1, false}},
        {"nvidia-gtx-960m-granularity-64k", {7, 8, 9, 10, 11, 8, false}},
        {"nvidia-rtx-4060-laptop-rebar", {1, 1, 2, 3, 4, 1, false}},
        {"qualcomm-adreno-830", {4, 0, 4, 6, 4, 8, true}},
        {"raspberry-pi-v3dv", {0, 0, 0, 0, 0, 0, true}},
        {"swiftshader", {0, 0, 0, 0, 0, 0, true}},
    };
    for (const std::string& name : list_layout_names()) {
        CAPTURE(name);
        AllocatorFixture fixture(load_layout(name));
        const Types& types = expected.at(name);
        const auto select_type = [&](Intent intent) {
            return fixture.create_buffer(1000, {.intent = intent}).block().memory_type;
        };
        CHECK(select_type(Intent::gpu) == types.gpu_buffer);
        CHECK(select_type(Intent::upload) == types.upload);
        CHECK(select_type(Intent::readback) == types.readback);
        CHECK(select_type(Intent::dynamic) == types.dynamic);
        CHECK(fixture.create_image(make_image_info(64, 64)).block().memory_type == types.gpu_image);
        CHECK(fixture.create_image(make_transient_attachment_info(), {.intent = Intent::target})
                  .block()
                  .memory_type == types.transient);
        CHECK(fixture.allocator.memory_types().is_unified() == types.is_unified);

        const std::uint32_t word = 7;
        CHECK(static_cast<bool>(fixture.create_buffer(1000).write(&word, sizeof word)) == types.is_unified);
        CHECK(fixture.create_buffer(1000, {.intent = Intent::dynamic}).data() != nullptr);
        CHECK(fixture.create_buffer(1000).data() == nullptr);
    }
}

TEST_CASE("required flags, preferred flags and memory_types restrict memory type selection") {
    AllocatorFixture fixture;
    CHECK(fixture.create_buffer(64, {.flags = {.required = host_visible}}).block().memory_type ==
          SmallBar::bar_type);
    CHECK(fixture.create_buffer(64, {.intent = Intent::upload, .flags = {.preferred = host_cached}})
              .block()
              .memory_type == SmallBar::cached_type);
    CHECK(fixture.create_buffer(64, {.intent = Intent::custom}).block().memory_type == SmallBar::system_type);
    CHECK(fixture.create_buffer(64, {.memory_types = 1U << SmallBar::upload_type}).block().memory_type ==
          SmallBar::upload_type);
    CHECK(fixture.allocator.create_image(make_image_info(8, 8), {.intent = Intent::upload}).error() ==
          Error::no_memory_type);
}

TEST_CASE("200 distinct memoryTypeBits overflow the arena lookup cache and still select the correct type") {
    AllocatorFixture fixture;
    for (int round = 0; round < 2; ++round) {
        for (std::uint32_t unused_types = 0; unused_types < 200; ++unused_types) {
            const std::uint32_t type = unused_types % 5;
            const VkMemoryRequirements requirements{64, 64, 1U << type | unused_types << 8};
            REQUIRE(unwrap_result(fixture.allocator.allocate(requirements)).block().memory_type == type);
        }
    }
}

TEST_CASE("a 512 MB buffer skips an integrated GPU's 256 MiB host-visible heap") {
    AllocatorFixture fixture(
        {.name = "apu",
         .device_type = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
         .heaps = {{16 * gib, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}, {256 * mib, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}},
         .types = {{device_local, 0}, {device_local | mappable, 1}}});
    CHECK(fixture.get_heap_index(fixture.create_buffer(512'000'000)) == 0);
    CHECK(fixture.get_heap_index(fixture.create_buffer(1000)) == 1);
    CHECK(fixture.allocator.history().spills == 0);
}

TEST_CASE("a heap smaller than the request is skipped without a vkAllocateMemory call") {
    SECTION("16 MiB device-local heap at index 0") {
        AllocatorFixture fixture({.name = "card",
                                  .device_type = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
                                  .heaps = {{16 * mib, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT},
                                            {8 * gib, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT},
                                            {gib, 0}},
                                  .types = {{device_local, 0}, {device_local, 1}, {mappable, 2}}});
        CHECK(fixture.get_heap_index(fixture.create_buffer(16 * mib + 8)) == 1);
        CHECK(fixture.get_driver_allocation_count() == 1);
    }
    SECTION("BAR heap") {
        AllocatorFixture fixture;
        CHECK(fixture.get_heap_index(fixture.create_buffer(512 * mib, {.intent = Intent::dynamic})) ==
              SmallBar::host_heap);
        CHECK(fixture.get_driver_allocation_count() == 1);
    }
}

TEST_CASE("PROTECTED and DEVICE_COHERENT types are never allocated when their features are disabled") {
    for (const char* name : {"amd-vega-11-apu-windows", "arm-mali-g68"}) {
        AllocatorFixture fixture(load_layout(name));
        std::uint32_t types_tried = 0;
        fixture.device.during_call([&](const tools::DriverCall& call) {
            if (call.function == "vkAllocateMemory") types_tried |= 1U << *call.memory_type;
        });
        std::vector<Allocation> allocations;
        while (Result<Allocation> next = fixture.allocator.allocate(make_requirements(64 * mib)))
            allocations.push_back(std::move(*next));
        const tools::DeviceLayout& layout = fixture.device.layout();
        const std::uint32_t disabled_types =
            layout.get_types_with_flags(VK_MEMORY_PROPERTY_PROTECTED_BIT) |
            layout.get_types_with_flags(VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD);
        CHECK(allocations.size() > 60);
        CHECK((types_tried & disabled_types) == 0);
        CHECK(fixture.allocator.allocate({64, 64, disabled_types}).error() == Error::no_memory_type);
    }
}

TEST_CASE("PROTECTED and DEVICE_COHERENT types are selected only when requested") {
    tools::SimulatedOptions enabled;
    enabled.features.protected_memory = enabled.features.device_coherent_memory = true;
    VkBufferCreateInfo protected_info = make_buffer_info(1000);
    protected_info.flags = VK_BUFFER_CREATE_PROTECTED_BIT;

    AllocatorFixture mali(load_layout("arm-mali-g68"), {}, enabled);
    const Buffer first = unwrap_result(mali.allocator.create_buffer(protected_info));
    const Buffer second = unwrap_result(mali.allocator.create_buffer(protected_info));
    CHECK(has_memory_flags(first, VK_MEMORY_PROPERTY_PROTECTED_BIT));
    CHECK(first.memory() == second.memory());
    CHECK(unwrap_result(mali.allocator.allocate(make_requirements(1000))).block().memory_type == 0);
    CHECK(AllocatorFixture(load_layout("arm-mali-g68")).allocator.create_buffer(protected_info).error() ==
          Error::feature_not_enabled);

    AllocatorFixture amd(load_layout("amd-rx-6650-xt-windows"), {}, enabled);
    CHECK(amd.create_buffer(64, {.flags = {.required = VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD}})
              .block()
              .memory_type == 4);
    CHECK(amd.create_buffer(64).block().memory_type == 0);
}

TEST_CASE("MemoryTypes::best equals the first result of rank, and every ranked type has the required flags") {
    std::mt19937_64 random(3);
    const auto sample_flags = [&](int mask_count) {
        auto flags = VkMemoryPropertyFlags{0x800000FF};
        for (; mask_count > 0; --mask_count) flags &= static_cast<VkMemoryPropertyFlags>(random());
        return flags;
    };
    for (int round = 0; round < 2000; ++round) {
        VkPhysicalDeviceMemoryProperties memory{
            .memoryTypeCount = 1 + static_cast<std::uint32_t>(random() % 32), .memoryHeapCount = 1};
        for (VkMemoryType& type : memory.memoryTypes) type.propertyFlags = sample_flags(1 + round % 2);
        const MemoryTypes types(memory, VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
                                VK_MEMORY_PROPERTY_PROTECTED_BIT);
        const MemoryFlags requested_flags{sample_flags(3), sample_flags(3), sample_flags(3)};
        const auto type_bits = static_cast<std::uint32_t>(random());

        std::uint32_t suitable_types = 0;
        for (std::uint32_t type = 0; type < types.count(); ++type) {
            if (types.is_usable(type) && (requested_flags.required & ~types.flags(type)) == 0)
                suitable_types |= type_bits & 1U << type;
        }
        const Candidates ranked =
            types.rank(types.preference(Intent::custom, ResourceKind::unknown, requested_flags), type_bits);
        REQUIRE(
            std::ranges::all_of(ranked, [&](unsigned type) { return (suitable_types & bit(type)) != 0; }));
        REQUIRE((ranked.count == 0) == (suitable_types == 0));
        REQUIRE(types.best(requested_flags, type_bits).value_or(UINT32_MAX) ==
                (suitable_types != 0 ? ranked.types[0] : UINT32_MAX));
    }
}

TEST_CASE("rank excludes tile memory heaps and types with unknown property flags") {
    const VkPhysicalDeviceMemoryProperties memory{
        .memoryTypeCount = 3,
        .memoryTypes = {{device_local, 1}, {device_local | 0x4000, 0}, {mappable, 2}},
        .memoryHeapCount = 3,
        .memoryHeaps = {
            {gib, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}, {gib, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT | 0x8}, {gib, 0}}};
    const MemoryTypes types(memory, VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, 0);
    const Candidates ranked = types.rank(types.preference(Intent::gpu, ResourceKind::buffer), UINT32_MAX);
    CHECK(std::vector<int>(ranked.begin(), ranked.end()) == std::vector<int>{2});
}

}  // namespace ashlar::test
