#include "support/allocator_fixture.hpp"

#include <unistd.h>

namespace ashlar::test {
namespace {

VkImageCreateInfo make_disjoint_image_info(VkFormat format) {
    VkImageCreateInfo info = make_image_info(640, 480);
    info.flags = VK_IMAGE_CREATE_DISJOINT_BIT;
    info.format = format;
    return info;
}

}  // namespace

TEST_CASE("Vulkan 1.0 to 1.4 work with and without optional extensions") {
    const std::uint32_t minor = GENERATE(0U, 1U, 2U, 3U, 4U);
    tools::SimulatedOptions simulated{.api_version = VK_MAKE_API_VERSION(0, 1, minor, 0)};
    const bool has_extensions = GENERATE(false, true);
    if (!has_extensions) simulated.features = {};
    AllocatorFixture fixture(SmallBar::load_layout(), {}, simulated);

    const Image target = fixture.create_image(
        make_image_info(1920, 1080, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT), {.name = "colour"});
    CHECK(fixture.device.memory_info(target.memory()).dedicated() == (minor > 0 || has_extensions));
    CHECK(fixture.create_buffer(64, {.intent = Intent::upload}).data() != nullptr);
    CHECK(fixture.allocator.budget(SmallBar::device_heap).usage ==
          fixture.device.committed_bytes(SmallBar::device_heap));

    const Result<Buffer> addressed =
        fixture.allocator.create_buffer(make_buffer_info(64, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT));
    CHECK(addressed.error() == (has_extensions ? Error::none : Error::feature_not_enabled));
    if (addressed) CHECK(unwrap_result(addressed->device_address()) != 0);
}

TEST_CASE("AllocatorOptions::functions overrides vkCreateBuffer") {
    static PFN_vkCreateBuffer driver_function = nullptr;
    static int calls = 0;
    AllocatorFixture fixture([](AllocatorOptions& options) {
        options.functions.vkCreateBuffer = [](VkDevice device, const VkBufferCreateInfo* info,
                                              const VkAllocationCallbacks* callbacks, VkBuffer* buffer) {
            ++calls;
            return driver_function(device, info, callbacks, buffer);
        };
    });
    driver_function = fixture.device.vk.vkCreateBuffer;
    fixture.create_buffer(64);
    CHECK(calls == 1);
}

TEST_CASE("VkBufferUsageFlags2CreateInfo overrides VkBufferCreateInfo::usage") {
    tools::SimulatedOptions simulated;
    simulated.features.maintenance5 = true;
    AllocatorFixture fixture(SmallBar::load_layout(), {}, simulated);
    struct {
        VkStructureType sType = static_cast<VkStructureType>(1000470006);
        const void* pNext = nullptr;
        std::uint64_t usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    } usage2;
    VkBufferCreateInfo info = make_buffer_info(64);
    info.pNext = &usage2;
    CHECK_FALSE(unwrap_result(fixture.allocator.create_buffer(info, {.movable = true})).is_movable());

    usage2.usage = VK_BUFFER_USAGE_INDEX_BUFFER_BIT;
    info.usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    std::uint64_t created_usage = 0;
    fixture.device.override_requirements(
        [&](const tools::ResourceQuery& query, tools::ResourceRequirements&) {
            created_usage = static_cast<const decltype(usage2)*>(query.buffer->pNext)->usage;
        });
    CHECK(unwrap_result(fixture.allocator.create_buffer(info, {.movable = true})).is_movable());
    CHECK(created_usage == make_buffer_info(64, VK_BUFFER_USAGE_INDEX_BUFFER_BIT).usage);
}

TEST_CASE("the planes of a disjoint image are bound to disjoint ranges of one allocation") {
    AllocatorFixture fixture;
    const Image image =
        fixture.create_image(make_disjoint_image_info(VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM),
                             {.dedicated = GENERATE(Dedicated::automatic, Dedicated::always)});
    CHECK(fixture.device.bound_range(image.handle(), 0).offset == image.offset());
    CHECK(fixture.device.bound_range(image.handle(), 2).end() == image.offset() + image.size());
    CHECK(fixture.device.overlap_count() == 0);

    AllocatorFixture vulkan_1_0(SmallBar::load_layout(), {}, {.api_version = VK_API_VERSION_1_0});
    CHECK(vulkan_1_0.allocator.create_image(make_disjoint_image_info(VK_FORMAT_G8_B8R8_2PLANE_420_UNORM))
              .error() == Error::feature_not_enabled);
}

TEST_CASE("exportable memory is separate from other allocations and unmovable") {
    constexpr VkExternalMemoryHandleTypeFlagBits opaque_fd = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    const VkExternalMemoryBufferCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
                                                    nullptr, opaque_fd};
    VkBufferCreateInfo info = make_buffer_info(4096);
    info.pNext = &external;
    AllocatorFixture fixture;
    const Pool pool = unwrap_result(
        fixture.allocator.create_pool({.memory_type = SmallBar::device_type, .export_types = opaque_fd}));
    const Buffer plain = fixture.create_buffer(64);

    for (const AllocationOptions& options : {AllocationOptions{.movable = true, .export_types = opaque_fd},
                                             AllocationOptions{.movable = true, .pool = pool}}) {
        const Buffer shared = unwrap_result(fixture.allocator.create_buffer(info, options));
        CHECK(shared.memory() != plain.memory());
        CHECK_FALSE(shared.is_movable());
        CHECK(close(unwrap_result(shared.export_fd(opaque_fd))) == 0);
    }
    CHECK(plain.export_fd(opaque_fd).error() == Error::not_exportable);
}

TEST_CASE("allocation names are copied and set as debug object names") {
    AllocatorFixture fixture;
    std::string name = "rock";
    Buffer buffer = fixture.create_buffer(64, {.dedicated = Dedicated::always, .name = name.c_str()});
    name = "changed";
    CHECK(std::string(buffer.name()) == "rock");
    CHECK(fixture.device.debug_name(buffer.handle()) == "rock");
    CHECK(fixture.device.debug_name(buffer.memory()) == "rock");
    unwrap_result(buffer.set_name("stone"));
    CHECK(fixture.device.debug_name(buffer.handle()) == "stone");

    const Image image = fixture.create_image(make_image_info(8, 8), {.name = "moss"});
    CHECK(fixture.device.debug_name(image.handle()) == "moss");
    CHECK(fixture.device.debug_name(image.memory()).empty());
}

TEST_CASE("hooks are called in order for each allocation, free, block allocation and block free") {
    std::string log;
    {
        AllocatorFixture fixture([&](AllocatorOptions& options) {
            static constexpr auto append_event = [](void* context, const std::string& event) {
                *static_cast<std::string*>(context) += event;
            };
            options.hooks = {&log,
                             [](void* context, const AllocationView& allocation) {
                                 append_event(context, std::string(" +") + allocation.name());
                             },
                             [](void* context, const AllocationView& allocation) {
                                 append_event(context, std::string(" -") + allocation.name());
                             },
                             [](void* context, const BlockInfo& block) {
                                 append_event(context, std::format("[{}", block.size));
                             },
                             [](void* context, const BlockInfo&) { append_event(context, "]"); }};
        });
        const Buffer outer = fixture.create_buffer(64, {.name = "a"});
        fixture.create_buffer(64, {.name = "b"});
    }
    CHECK(log == "[2097152 +a +b -b -a]");
}

}  // namespace ashlar::test
