#include "device_fixture.hpp"

#include <random>

TEST_CASE_METHOD(DeviceFixture, "invalid binds are validation errors") {
    VkDeviceMemory memory = allocate(local_type);
    const VkImageCreateInfo tile = make_image_info({16, 16, 1});
    CHECK_VALIDATION_ERROR("vkBindBufferMemory-memory-01035",
                           bind_buffer(create_buffer(64), allocate(lazy_type)));
    CHECK_VALIDATION_ERROR("vkBindImageMemory-memory-01047",
                           bind_image(create_image(tile), allocate(lazy_type)));
    CHECK_VALIDATION_ERROR("vkBindBufferMemory-None-10739",
                           bind_buffer(create_buffer(64, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT), memory, 64));
    CHECK_VALIDATION_ERROR("vkBindImageMemory-None-10735",
                           bind_image(create_image(tile), allocate(local_type), 512));
    CHECK_VALIDATION_ERROR("vkBindBufferMemory-None-10741",
                           bind_buffer(create_buffer(UINT64_MAX), memory, 64));
    CHECK_VALIDATION_ERROR("vkBindBufferMemory-buffer-07459",
                           bind_buffer(bind_buffer(create_buffer(64), memory), memory));
    CHECK_VALIDATION_ERROR(
        "vkBindBufferMemory-buffer-01030",
        bind_buffer(create_buffer(64, buffer_transfer_usage, VK_BUFFER_CREATE_SPARSE_BINDING_BIT), memory));
    CHECK_VALIDATION_ERROR("vkBindBufferMemory-bufferDeviceAddress-03339",
                           bind_buffer(create_buffer(64, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT), memory));
    const VkExportMemoryAllocateInfo exported{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, nullptr, 1};
    CHECK_VALIDATION_ERROR("vkBindBufferMemory-memory-02726",
                           bind_buffer(create_buffer(64), allocate(local_type, mib, &exported)));
}

TEST_CASE("a resource and its memory must both be protected or both unprotected") {
    DeviceFixture fixture({.features = {.protected_memory = true}});
    const auto create_protected_buffer = [&] {
        return fixture.create_buffer(64, buffer_transfer_usage, VK_BUFFER_CREATE_PROTECTED_BIT);
    };
    fixture.bind_buffer(create_protected_buffer(), fixture.allocate(protected_type));
    fixture.bind_buffer(create_protected_buffer(), fixture.allocate(local_type));
    CHECK(fixture.take_violated_rules() ==
          Rules{"vkBindBufferMemory-memory-01035", "vkBindBufferMemory-None-01898"});
    fixture.bind_buffer(fixture.create_buffer(64), fixture.allocate(protected_type));
    CHECK(fixture.take_violated_rules() ==
          Rules{"vkBindBufferMemory-memory-01035", "vkBindBufferMemory-None-01899"});
}

TEST_CASE_METHOD(DeviceFixture, "dedicated memory accepts only its own resource") {
    VkBuffer ordinary_buffer = create_buffer(64);
    gpu.override_requirements([](const ResourceQuery&, ResourceRequirements& requirements) {
        requirements.requires_dedicated = true;
    });
    CHECK_VALIDATION_ERROR("vkBindBufferMemory-buffer-01444",
                           bind_buffer(create_buffer(64), allocate(local_type)));
    const VkMemoryDedicatedAllocateInfo dedicated_info{
        .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .buffer = create_buffer(64)};
    CHECK_VALIDATION_ERROR("VkMemoryDedicatedAllocateInfo-buffer-02965",
                           allocate(local_type, 128, &dedicated_info));
    VkDeviceMemory memory = allocate(local_type, 64, &dedicated_info);
    bind_buffer(dedicated_info.buffer, memory);
    CHECK(gpu.memory_info(memory).dedicated_buffer == dedicated_info.buffer);
    CHECK_VALIDATION_ERROR("vkBindBufferMemory-memory-01508", bind_buffer(ordinary_buffer, memory));
}

TEST_CASE_METHOD(DeviceFixture, "image requirements resemble those of a desktop GPU") {
    const auto get_requirements = [&](const VkImageCreateInfo& info) {
        VkMemoryDedicatedRequirements dedicated{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
        VkMemoryRequirements2 out{.pNext = &dedicated};
        const VkDeviceImageMemoryRequirements query{.pCreateInfo = &info};
        vk.vkGetDeviceImageMemoryRequirements(device, &query, &out);
        const auto [size, alignment, types] = out.memoryRequirements;
        return std::vector<std::uint64_t>{size, alignment, types, dedicated.prefersDedicatedAllocation};
    };
    using Requirements = std::vector<std::uint64_t>;
    constexpr VkImageUsageFlags target = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    constexpr VkImageUsageFlags transient = target | VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
    constexpr VkFormat rgba = VK_FORMAT_R8G8B8A8_UNORM;
    CHECK(get_requirements(make_image_info({1, 1, 1})) == Requirements{kib, kib, 0b100111, false});
    CHECK(get_requirements(make_image_info({256, 256, 1}, VK_FORMAT_BC1_RGB_UNORM_BLOCK)) ==
          Requirements{32 * kib, 2 * kib, 0b100111, false});
    CHECK(get_requirements(make_image_info({1920, 1080, 1}, rgba, target)) ==
          Requirements{8100 * kib, 64 * kib, 0b100111, true});
    VkImageCreateInfo multisampled = make_image_info({256, 256, 1}, rgba, transient);
    multisampled.samples = VK_SAMPLE_COUNT_4_BIT;
    CHECK(get_requirements(multisampled) == Requirements{mib, 64 * kib, 0b101111, false});
    CHECK_VALIDATION_ERROR("VkImageCreateInfo-usage-00963",
                           create_image(make_image_info({1, 1, 1}, rgba, transient | image_transfer_usage)));
}

TEST_CASE_METHOD(DeviceFixture, "a disjoint image is queried and bound per plane") {
    VkImageCreateInfo info = make_image_info({64, 64, 1}, VK_FORMAT_G8_B8R8_2PLANE_420_UNORM);
    info.flags = VK_IMAGE_CREATE_DISJOINT_BIT;
    VkDeviceMemory memory = allocate(local_type);
    CHECK_VALIDATION_ERROR("vkGetImageMemoryRequirements-image-01588",
                           get_image_requirements(create_image(info)));
    CHECK_VALIDATION_ERROR("vkBindImageMemory-image-01608", bind_image(create_image(info), memory));
    const auto bind_planes = [&](std::uint32_t count) {
        constexpr auto type = VK_STRUCTURE_TYPE_BIND_IMAGE_PLANE_MEMORY_INFO;
        const VkBindImagePlaneMemoryInfo luma{type, nullptr, VK_IMAGE_ASPECT_PLANE_0_BIT};
        const VkBindImagePlaneMemoryInfo chroma{type, nullptr, VK_IMAGE_ASPECT_PLANE_1_BIT};
        VkImage handle = create_image(info);
        const VkBindImageMemoryInfo binds[] = {{{}, &luma, handle, memory, 0},
                                               {{}, &chroma, handle, memory, 8192}};
        vk.vkBindImageMemory2(device, count, binds);
        return handle;
    };
    CHECK_VALIDATION_ERROR("vkBindImageMemory2-pBindInfos-02858", bind_planes(1));
    CHECK(gpu.bound_range(bind_planes(2), 1).end() == 8192 + 2048);
}

TEST_CASE_METHOD(DeviceFixture, "a buffer's device address includes its bind offset") {
    const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                          VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkDeviceMemory memory = allocate(local_type, mib, &flags);
    const auto get_address = [&](VkBuffer handle) {
        const VkBufferDeviceAddressInfo query{.buffer = handle};
        return vk.vkGetBufferDeviceAddress(device, &query);
    };
    const auto create_addressable_buffer = [&] {
        return create_buffer(64, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
    };
    CHECK(get_address(bind_buffer(create_addressable_buffer(), memory, 640)) ==
          get_address(bind_buffer(create_addressable_buffer(), memory)) + 640);
    CHECK_VALIDATION_ERROR("VkBufferDeviceAddressInfo-buffer-02600",
                           get_address(create_addressable_buffer()));
}

TEST_CASE_METHOD(DeviceFixture, "granularity and overlap checks match a pairwise reference model") {
    struct BoundResource {
        VkBuffer buffer;
        VkImage image;
        VkDeviceSize begin, end;
    };
    std::mt19937 random(3);
    VkDeviceSize size = 0;
    gpu.override_requirements(
        [&](const ResourceQuery&, ResourceRequirements& requirements) { requirements = {size, 1, 1}; });
    VkDeviceMemory memory = allocate(local_type);
    std::vector<BoundResource> resources(12);
    std::size_t conflict_count = 0;
    for (int step = 0; step < 4000; ++step) {
        BoundResource& resource = resources[random() % resources.size()];
        vk.vkDestroyBuffer(device, resource.buffer, nullptr);
        vk.vkDestroyImage(device, resource.image, nullptr);
        size = (1 + random() % 6) * 1024 + random() % 2;
        const VkDeviceSize begin = random() % 100 * 1024 + random() % 2;
        const std::uint64_t overlaps_before = gpu.overlap_count();
        resource = {.begin = begin, .end = begin + size};
        if (random() % 2) {
            resource.buffer = bind_buffer(create_buffer(1), memory, begin);
        } else {
            resource.image = bind_image(create_image(make_image_info({1, 1, 1})), memory, begin);
        }
        bool overlap = false;
        bool conflict = false;
        for (const BoundResource& other : resources) {
            if (&other == &resource || other.end == 0) continue;
            const VkDeviceSize low_end = std::min(other.end, resource.end);
            const VkDeviceSize high_begin = std::max(other.begin, resource.begin);
            overlap |= high_begin < low_end;
            conflict |= high_begin >= low_end && !other.image != !resource.image &&
                        (low_end - 1) / 4096 == high_begin / 4096;
        }
        REQUIRE(gpu.overlap_count() == overlaps_before + overlap);
        REQUIRE(take_violated_rules() == (conflict ? Rules{"buffer-image-granularity"} : Rules{}));
        conflict_count += conflict;
    }
    CHECK(conflict_count > 100);
}
