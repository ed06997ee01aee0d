#include "support/counting_host.hpp"
#include "support/frame_fixture.hpp"

#include <nlohmann/json.hpp>

#include <deque>
#include <set>
#include <thread>

namespace ashlar::test {
namespace {

constexpr VkImageUsageFlags target_usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                                           VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
constexpr VkQueueFlags universal_queue_flags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;

/// Owns the create infos of a graph.
struct GraphBuilder {
    TransientResourceInfo& add_buffer(std::uint64_t size, std::uint32_t first_pass, std::uint32_t last_pass) {
        return resources.emplace_back(&buffers.emplace_back(make_buffer_info(size)), nullptr, first_pass,
                                      last_pass);
    }
    TransientResourceInfo& add_image(const VkImageCreateInfo& info, std::uint32_t first_pass,
                                     std::uint32_t last_pass) {
        return resources.emplace_back(nullptr, &images.emplace_back(info), first_pass, last_pass, nullptr,
                                      VK_IMAGE_LAYOUT_GENERAL);
    }
    TransientGraph get_graph() const {
        return {resources.data(), resources.size(), conflicts.data(), conflicts.size()};
    }

    std::deque<VkBufferCreateInfo> buffers;
    std::deque<VkImageCreateInfo> images;
    std::vector<TransientResourceInfo> resources;
    std::vector<AliasingConflict> conflicts;
};

/// Each of three targets is read by the pass that writes the next.
GraphBuilder make_chain_graph(std::uint32_t side) {
    GraphBuilder builder;
    for (std::uint32_t pass = 0; pass < 3; ++pass)
        builder.add_image(make_image_info(side, side, target_usage), pass, pass + 1);
    return builder;
}

GraphBuilder make_random_graph(std::mt19937_64& random) {
    GraphBuilder builder;
    const auto sample_side = [&] { return static_cast<std::uint32_t>(sample_log_uniform(random, 4, 1024)); };
    for (std::uint32_t index = 0; index < 24; ++index) {
        const auto first_pass = static_cast<std::uint32_t>(random() % 10);
        const auto last_pass = first_pass + static_cast<std::uint32_t>(random() % 4);
        if (random() % 3 == 0) {
            builder.add_buffer(sample_log_uniform(random, 16, 2 * mib), first_pass, last_pass);
        } else {
            const std::uint32_t side = sample_side();
            builder.add_image(make_image_info(side, side, target_usage), first_pass, last_pass);
        }
        if (index % 4 == 3)
            builder.conflicts.push_back({index, static_cast<std::uint32_t>(random() % index)});
    }
    return builder;
}

struct TransientFixture : AllocatorFixture {
    using AllocatorFixture::AllocatorFixture;

    bool update_graph(const GraphBuilder& builder) {
        return unwrap_result(transients.update_graph(builder.get_graph()));
    }
    tools::BoundRange get_bound_range(std::size_t index) const {
        const TransientResource& resource = transients.get_resource(index);
        return resource.buffer ? device.bound_range(resource.buffer) : device.bound_range(resource.image);
    }

    /// A linear and an optimal resource alias if they share a page of bufferImageGranularity.
    bool is_aliased(const GraphBuilder& builder, std::size_t lhs_index, std::size_t rhs_index) const {
        const bool is_mixed = !builder.resources[lhs_index].buffer != !builder.resources[rhs_index].buffer;
        const std::uint64_t page_size = is_mixed ? device.properties.limits.bufferImageGranularity : 1;
        const tools::BoundRange lhs = get_bound_range(lhs_index);
        const tools::BoundRange rhs = get_bound_range(rhs_index);
        return lhs.memory == rhs.memory && align_down(lhs.offset, page_size) < rhs.end() &&
               align_down(rhs.offset, page_size) < lhs.end();
    }

    TransientResources transients = unwrap_result(TransientResources::create(allocator));
};

/// The resources that a chain of predecessors orders before resource `index`, back to the previous frame.
std::set<std::pair<std::uint32_t, bool>> find_ancestors(const TransientResources& transients,
                                                        std::uint32_t index) {
    std::set<std::pair<std::uint32_t, bool>> ancestors;
    for (std::vector<std::pair<std::uint32_t, bool>> pending{{index, false}}; !pending.empty();) {
        const auto [current, has_wrapped] = pending.back();
        pending.pop_back();
        for (const auto [other, wraps] : transients.get_resource(current).predecessors) {
            if (!(wraps && has_wrapped) && ancestors.emplace(other, wraps || has_wrapped).second)
                pending.emplace_back(other, wraps || has_wrapped);
        }
    }
    return ancestors;
}

void check_transient_layout(const TransientFixture& fixture, const GraphBuilder& builder) {
    for (std::uint32_t index = 0; index < builder.resources.size(); ++index) {
        const TransientResourceInfo& info = builder.resources[index];
        const TransientResource& resource = fixture.transients.get_resource(index);
        REQUIRE(fixture.get_bound_range(index).offset == resource.memory.offset() + resource.offset);
        REQUIRE(std::ranges::count(fixture.transients.get_beginning_resources(info.first_pass), index) == 1);
        const auto ancestors = find_ancestors(fixture.transients, index);
        for (std::uint32_t other = 0; other < builder.resources.size(); ++other) {
            if (!fixture.is_aliased(builder, index, other)) continue;
            const bool is_earlier = builder.resources[other].last_pass < info.first_pass;
            REQUIRE((is_earlier || info.last_pass < builder.resources[other].first_pass || other == index));
            REQUIRE(ancestors.contains({other, !is_earlier}));
        }
    }
    for (const auto [first, second] : builder.conflicts)
        REQUIRE_FALSE(fixture.is_aliased(builder, first, second));
}

TEST_CASE("on each device, resources alias only in different passes, and follow all that they alias") {
    for (const std::string& layout_name : list_layout_names()) {
        CAPTURE(layout_name);
        TransientFixture fixture(load_layout(layout_name));
        std::mt19937_64 random(1);
        for (int round = 0; round < 4; ++round) {
            const GraphBuilder builder = make_random_graph(random);
            REQUIRE(fixture.update_graph(builder));
            check_transient_layout(fixture, builder);
            CHECK(fixture.transients.get_usage().planned_bytes <
                  fixture.transients.get_usage().resource_bytes);
        }
    }
}

TEST_CASE("no region exceeds the maximum allocation size, and disjoint memory types get separate regions") {
    tools::DeviceLayout layout = SmallBar::load_layout();
    layout.limits.max_memory_allocation_size = 5 * mib;
    layout.limits.buffer_image_granularity = 128 * kib;
    TransientFixture fixture(layout);
    if (GENERATE(false, true)) {
        fixture.device.override_requirements(
            [](const tools::ResourceQuery& query, tools::ResourceRequirements& requirements) {
                requirements.type_bits = 1U << (query.buffer ? SmallBar::bar_type : SmallBar::device_type);
            });
    }
    std::mt19937_64 random(2);
    GraphBuilder builder = make_random_graph(random);
    for (int count = 0; count < 4; ++count) builder.add_buffer(3 * mib, 0, 5);
    fixture.update_graph(builder);
    check_transient_layout(fixture, builder);
    for (const tools::MemoryInfo& memory : fixture.device.memory_objects()) CHECK(memory.size <= 5 * mib);
}

TEST_CASE("predecessors are the latest users only, also across the frame's wrap") {
    TransientFixture fixture;
    GraphBuilder builder;
    builder.add_buffer(2 * mib, 0, 0);
    builder.add_buffer(mib, 1, 1);
    builder.add_buffer(mib, 1, 2);
    builder.add_buffer(2 * mib, 3, 3);
    fixture.update_graph(builder);
    using Predecessors = std::vector<std::pair<std::uint32_t, bool>>;
    std::vector<Predecessors> actual(4);
    for (std::size_t index = 0; index < 4; ++index) {
        for (const auto [other, wraps] : fixture.transients.get_resource(index).predecessors)
            actual[index].emplace_back(other, wraps);
    }
    CHECK(actual ==
          std::vector<Predecessors>{{{3, true}}, {{0, false}}, {{0, false}}, {{1, false}, {2, false}}});
    CHECK(fixture.transients.get_beginning_resources(1).size() == 2);
    CHECK(fixture.transients.get_beginning_resources(2).size() == 0);
    CHECK(fixture.transients.get_usage().planned_bytes == 2 * mib);
    CHECK(fixture.transients.get_usage().resource_bytes == 6 * mib);
}

TEST_CASE("lazy attachments stay lazy, and required dedicated memory is not aliased") {
    const std::string layout_name = GENERATE(as<std::string>{}, tiler_gpu, discrete_gpu);
    TransientFixture fixture(load_layout(layout_name));
    fixture.device.override_requirements(
        [](const tools::ResourceQuery& query, tools::ResourceRequirements& requirements) {
            requirements.requires_dedicated = query.image && query.image->extent.width == 77;
        });
    GraphBuilder builder;
    builder.add_image(make_transient_attachment_info(), 0, 0);
    builder.add_image(make_image_info(77, 77, target_usage), 1, 1);
    builder.add_image(make_image_info(512, 512, target_usage), 2, 2);
    fixture.update_graph(builder);
    check_transient_layout(fixture, builder);
    const bool is_tiler = layout_name == tiler_gpu;
    CHECK(has_memory_flags(fixture.transients.get_resource(0).memory,
                           VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT) == is_tiler);
    CHECK(fixture.is_aliased(builder, 0, 2) == !is_tiler);
    CHECK(fixture.device.memory_info(fixture.get_bound_range(1).memory).dedicated_image ==
          fixture.transients.get_resource(1).image);
}

TEST_CASE("an equal graph makes no Vulkan call or host allocation, and any difference is detected") {
    CountingHost host;
    TransientFixture fixture(
        [&](AllocatorOptions& options) { options.host_memory = host.get_host_memory(); });
    VkFormat view_format = VK_FORMAT_R8G8B8A8_UNORM;
    const VkImageFormatListCreateInfo formats{VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO, nullptr, 1,
                                              &view_format};
    const auto make_graph = [&] {
        GraphBuilder builder = make_chain_graph(256);
        builder.images[0].pNext = &formats;
        builder.images[0].flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
        builder.add_buffer(100, 0, 0);
        return builder;
    };
    CHECK(fixture.update_graph(make_graph()));
    CHECK_FALSE(fixture.update_graph(make_graph()));
    const std::pair call_counts(host.get_call_count(), fixture.device.fallible_call_count());
    CHECK_FALSE(fixture.update_graph(make_graph()));
    CHECK(std::pair(host.get_call_count(), fixture.device.fallible_call_count()) == call_counts);

    GraphBuilder builder = make_graph();
    const std::vector<std::function<void()>> changes{
        [&] { view_format = VK_FORMAT_R8G8B8A8_SRGB; }, [&] { builder.images[1].mipLevels = 2; },
        [&] { builder.buffers[0].size = 104; },         [&] { builder.resources[0].last_pass = 2; },
        [&] { builder.resources[0].name = "renamed"; }, [&] { builder.conflicts.push_back({2, 3}); },
        [&] { fixture.transients.clear_graph(); }};
    for (const auto& change : changes) {
        change();
        CHECK(fixture.update_graph(builder));
        CHECK_FALSE(fixture.update_graph(builder));
    }
}

TEST_CASE("a resized graph reuses the memory, and the old resources retire on the clock") {
    const Destruction destruction = GENERATE(Destruction::immediate, Destruction::deferred);
    TransientFixture fixture([&](AllocatorOptions& options) { options.destruction = destruction; });
    unwrap_result(fixture.allocator.advance(1, 0));
    fixture.update_graph(make_chain_graph(1024));
    const AllocationView memory = fixture.transients.get_resource(0).memory;
    CHECK_FALSE(fixture.transients.has_retired_predecessors());

    unwrap_result(fixture.allocator.advance(2, 0));
    fixture.update_graph(make_chain_graph(512));
    CHECK(fixture.transients.get_resource(0).memory == memory);
    CHECK(fixture.transients.get_usage().planned_bytes == 2 * mib);
    CHECK(fixture.transients.get_usage().allocated_bytes == 8 * mib);
    unwrap_result(fixture.allocator.advance(3, 1));
    CHECK(fixture.device.live().images == 6);
    CHECK(fixture.transients.has_retired_predecessors());
    unwrap_result(fixture.allocator.advance(4, 2));
    CHECK(fixture.device.live().images == 3);
    CHECK_FALSE(fixture.transients.has_retired_predecessors());

    fixture.update_graph(make_chain_graph(1040));
    CHECK(fixture.transients.get_usage().allocated_bytes == 10 * mib);
    unwrap_result(fixture.allocator.advance(5, 4));
    CHECK(fixture.allocator.usage().live_bytes == 10 * mib);
    fixture.transients.clear_graph();
    unwrap_result(fixture.allocator.advance(6, 5));
    CHECK(fixture.allocator.usage().live_bytes == 0);
}

TEST_CASE("the reserve for later growth does not make a graph spill") {
    TransientFixture fixture(
        [](AllocatorOptions& options) { options.policy.heap_limits[SmallBar::device_heap] = 140 * mib; });
    for (const std::uint64_t size : {64 * mib, 66 * mib}) {
        GraphBuilder builder;
        builder.add_buffer(size, 0, 0);
        fixture.update_graph(builder);
        CHECK(fixture.transients.get_resource(0).memory.block().memory_type == SmallBar::device_type);
    }
}

/// The arguments of the last vkCmdPipelineBarrier.
struct RecordedBarrier {
    std::array<VkFlags, 4> masks;  ///< The source's stages and access, then the destination's.
    std::vector<VkImageAspectFlags> aspects;
} recorded_barrier;

void capture_barriers(AllocatorOptions& options) {
    options.functions.vkCmdPipelineBarrier =
        [](VkCommandBuffer, VkPipelineStageFlags source_stages, VkPipelineStageFlags destination_stages,
           VkDependencyFlags, std::uint32_t, const VkMemoryBarrier* barrier, std::uint32_t,
           const VkBufferMemoryBarrier*, std::uint32_t image_count, const VkImageMemoryBarrier* images) {
            recorded_barrier = {
                {source_stages, barrier->srcAccessMask, destination_stages, barrier->dstAccessMask}};
            for (std::uint32_t index = 0; index < image_count; ++index)
                recorded_barrier.aspects.push_back(images[index].subresourceRange.aspectMask);
        };
}

TEST_CASE("a transition names only the aspects that can be in first_layout") {
    TransientFixture fixture(capture_barriers);
    VkImageCreateInfo info = make_image_info(64, 64, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    info.format = VK_FORMAT_D32_SFLOAT_S8_UINT;
    GraphBuilder builder;
    for (const VkImageLayout layout :
         {VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_STENCIL_ATTACHMENT_OPTIMAL,
          VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL})
        builder.add_image(info, 0, 0).first_layout = layout;
    fixture.update_graph(builder);
    fixture.transients.record_barriers(VK_NULL_HANDLE, 0);
    CHECK(recorded_barrier.aspects ==
          std::vector<VkImageAspectFlags>{VK_IMAGE_ASPECT_DEPTH_BIT, VK_IMAGE_ASPECT_STENCIL_BIT,
                                          VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT});
    builder.images[1].format = VK_FORMAT_D32_SFLOAT;
    CHECK(fixture.transients.update_graph(builder.get_graph()).error() == Error::bad_layout);
}

TEST_CASE("barriers have the resources' masks only on a queue that supports every stage") {
    TransientFixture fixture(capture_barriers);
    GraphBuilder builder;
    const std::array<VkFlags, 4> narrow_masks{
        VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
        VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
        VK_ACCESS_SHADER_WRITE_BIT};
    for (std::uint32_t pass = 0; pass < 2; ++pass) {
        TransientResourceInfo& info = builder.add_image(make_image_info(64, 64, target_usage), pass, pass);
        info.stages = narrow_masks[std::size_t{2} * pass];
        info.access = narrow_masks[std::size_t{2} * pass + 1];
    }
    fixture.update_graph(builder);
    const std::array<VkFlags, 4> full_masks{VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
                                            VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    fixture.transients.record_barriers(VK_NULL_HANDLE, 1);
    CHECK(recorded_barrier.masks == full_masks);
    fixture.transients.record_barriers(VK_NULL_HANDLE, 1, VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT);
    CHECK(recorded_barrier.masks == full_masks);
    fixture.transients.record_barriers(VK_NULL_HANDLE, 1, universal_queue_flags);
    CHECK(recorded_barrier.masks == narrow_masks);
}

TEST_CASE("a failed update keeps the previous graph and leaks nothing") {
    CountingHost host;
    TransientFixture fixture(
        [&](AllocatorOptions& options) { options.host_memory = host.get_host_memory(); });
    const bool fails_on_host = GENERATE(false, true);
    GraphBuilder next_graph = make_chain_graph(GENERATE(64U, 1024U));
    next_graph.resources[1].name = "name";
    const GraphBuilder previous_graph = make_chain_graph(128);
    for (std::size_t success_count = 0;; ++success_count) {
        fixture.transients.clear_graph();
        fixture.allocator.trim();
        fixture.update_graph(previous_graph);
        const std::uint64_t injected_count = fixture.device.injected_failure_count();
        fails_on_host ? host.fail_after(success_count) : fixture.device.fail_nth_call(success_count + 1);
        const bool has_succeeded = static_cast<bool>(fixture.transients.update_graph(next_graph.get_graph()));
        const bool was_injected =
            host.has_failed() || fixture.device.injected_failure_count() != injected_count;
        host.stop_failing();
        fixture.device.fail_nth_call(0);
        REQUIRE(fixture.device.live().images == 3);
        check_transient_layout(fixture, has_succeeded ? next_graph : previous_graph);
        REQUIRE(fixture.update_graph(previous_graph) == has_succeeded);
        if (was_injected) continue;
        CHECK(has_succeeded);
        CHECK(success_count >= 9);
        break;
    }
}

TEST_CASE("an invalid graph is rejected") {
    TransientFixture fixture;
    const auto get_error = [&](const std::function<void(GraphBuilder&)>& change) {
        GraphBuilder builder = make_chain_graph(64);
        change(builder);
        return fixture.transients.update_graph(builder.get_graph()).error();
    };
    CHECK(get_error([](GraphBuilder& builder) { builder.resources[1].image = nullptr; }) ==
          Error::missing_data);
    CHECK(get_error([](GraphBuilder& builder) { builder.resources[1].last_pass = 0; }) ==
          Error::bad_lifetime);
    CHECK(get_error([](GraphBuilder& builder) { builder.conflicts.push_back({0, 3}); }) ==
          Error::bad_lifetime);
    CHECK(get_error([](GraphBuilder& builder) { builder.resources[1].stages = 0; }) == Error::missing_usage);
    CHECK(get_error([](GraphBuilder& builder) { builder.images[2].extent.width = 0; }) == Error::zero_size);
    CHECK(get_error([](GraphBuilder& builder) {
              builder.resources[0].first_layout = VK_IMAGE_LAYOUT_PREINITIALIZED;
          }) == Error::bad_layout);
    CHECK(get_error([](GraphBuilder& builder) { builder.resources.clear(); }) == Error::none);
}

std::string write_dump_text(const Allocator& allocator) { return unwrap_result(json_dump(allocator)).get(); }

TEST_CASE("aliases have names and tags, which the dump shows") {
    TransientFixture fixture;
    const Tag tag = unwrap_result(fixture.allocator.create_tag("post"));
    GraphBuilder builder = make_chain_graph(256);
    builder.resources[1].name = "bloom";
    builder.resources[1].tag = tag;
    fixture.update_graph(builder);
    const TransientResource& resource = fixture.transients.get_resource(1);
    CHECK(fixture.device.debug_name(resource.image) == "bloom");
    CHECK(tag.get_usage().live_bytes == resource.size);

    const nlohmann::json dump = nlohmann::json::parse(write_dump_text(fixture.allocator));
    const nlohmann::json& aliases =
        dump.at("DefaultPools").at("Type 1").at("Blocks").at("0").at("Suballocations").at(0).at("Aliases");
    CHECK(aliases.size() == 3);
    const nlohmann::json expected{
        {"Offset", resource.offset}, {"Size", resource.size}, {"Name", "bloom"}, {"Tag", "post"}};
    CHECK(std::count(aliases.begin(), aliases.end(), expected) == 1);
}

TEST_CASE("a dump lists aliases while another thread replaces them", "[threads]") {
    TransientFixture fixture;
    std::jthread updater([&] {
        for (std::uint32_t round = 0; round < 100; ++round) {
            GraphBuilder builder = make_chain_graph(256 - round);
            builder.resources[0].name = "name";
            fixture.update_graph(builder);
        }
    });
    for (int round = 0; round < 30; ++round)
        CHECK(nlohmann::json::accept(write_dump_text(fixture.allocator)));
}

TEST_CASE("the barriers of changing graphs pass synchronisation validation on a real driver") {
    run_on_real_driver([](const tools::Device& device, Allocator& allocator) {
        TransientResources transients = unwrap_result(TransientResources::create(allocator));
        tools::FrameQueue queue(device, 2);
        for (std::uint64_t frame = 0; frame < 6; ++frame) {
            std::mt19937_64 random(frame / 2);
            GraphBuilder builder = make_random_graph(random);
            // More transitions in one pass than one batch holds.
            for (int count = 0; count < 40; ++count)
                builder.add_image(make_image_info(8, 8, target_usage), 3, 3);
            for (TransientResourceInfo& info : builder.resources) {
                info.stages = VK_PIPELINE_STAGE_TRANSFER_BIT;
                info.access = VK_ACCESS_TRANSFER_WRITE_BIT;
            }
            VkCommandBuffer commands = queue.begin();
            unwrap_result(allocator.advance(queue.get_recording_frame(), queue.get_completed_frame()));
            CHECK(unwrap_result(transients.update_graph(builder.get_graph())) == (frame % 2 == 0));
            for (std::uint32_t pass = 0; pass < 10; ++pass) {
                transients.record_barriers(commands, pass, universal_queue_flags);
                for (const std::uint32_t index : transients.get_beginning_resources(pass)) {
                    const TransientResource& resource = transients.get_resource(index);
                    const VkClearColorValue colour{};
                    const VkImageSubresourceRange range{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
                    if (resource.buffer)
                        device.vk.vkCmdFillBuffer(commands, resource.buffer, 0, VK_WHOLE_SIZE, 0);
                    if (resource.image)
                        device.vk.vkCmdClearColorImage(commands, resource.image, VK_IMAGE_LAYOUT_GENERAL,
                                                       &colour, 1, &range);
                }
            }
            queue.submit();
        }
    });
}

}  // namespace
}  // namespace ashlar::test
