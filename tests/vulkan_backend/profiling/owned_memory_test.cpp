// The labels of the memory that growable buffers, transient resources, caches and slice pools allocate.
#include "device/frame_queue.hpp"
#include "support/fragmentation.hpp"
#include "vulkan_backend/profiling/helpers.hpp"

namespace ashlar::test {
namespace {

TEST_CASE("a GrowableBuffer keeps the tag and origin of its creation, and has no aliases") {
    AllocatorFixture fixture(enable_origins);
    const Tag other_tag = unwrap_result(fixture.allocator.create_tag("other"));
    const Tag initial_tag =
        GENERATE(false, true) ? unwrap_result(fixture.allocator.create_tag("scene")) : Tag();
    const GrowableBufferOptions options{.sparse_capacity = GENERATE(std::uint64_t{0}, gib)};
    tools::FrameQueue queue(fixture.device);
    unwrap_result(fixture.allocator.advance(1, 0));

    const TagScope initial_scope(initial_tag);
    GrowableBuffer buffer = unwrap_result(GrowableBuffer::create(fixture.allocator, options));
    const std::string expected_origin = format_previous_line();
    const TagScope tag_scope(other_tag);
    const OriginScope origin_scope;
    unwrap_result(buffer.reserve(queue.begin(), 64 * mib, ignore_moves));
    queue.submit();
    queue.wait_idle();
    fixture.allocator.drain();

    const std::vector<nlohmann::json> allocations = list_dumped_allocations(fixture.allocator);
    CHECK(allocations.size() == (options.sparse_capacity != 0 ? 2 : 1));
    for (const nlohmann::json& allocation : allocations) {
        CHECK(allocation.value("Origin", "") == expected_origin);
        CHECK(allocation.value("Tag", "") == (initial_tag ? "scene" : ""));
        CHECK_FALSE(allocation.contains("Aliases"));
    }
}

TEST_CASE("transient resources and aliases have the origin of the call that created them") {
    AllocatorFixture fixture(enable_origins);
    const VkBufferCreateInfo info = make_buffer_info(mib);
    const TransientResourceInfo resource{.buffer = &info, .name = "particles"};
    TransientResources resources = unwrap_result(TransientResources::create(fixture.allocator));
    unwrap_result(resources.update_graph({&resource, 1}));
    const std::string graph_origin = format_previous_line();
    const AllocationView memory = resources.get_resource(0).memory;
    const auto alias = unwrap_result(fixture.allocator.create_buffer_alias(memory, info));
    const std::string alias_origin = format_previous_line();

    const nlohmann::json region = list_dumped_allocations(fixture.allocator).at(0);
    CHECK(region.value("Origin", "") == graph_origin);
    REQUIRE(region.at("Aliases").size() == 2);
    for (const nlohmann::json& child : region.at("Aliases"))
        CHECK(child.value("Origin", "") == (child.contains("Name") ? graph_origin : alias_origin));
}

TEST_CASE("a shared buffer has a name, and neither the tag nor the origin of the scope that needed it") {
    AllocatorFixture fixture(enable_origins);
    unwrap_result(fixture.allocator.advance(1, 0));
    SlicePool pool = unwrap_result(SlicePool::create(fixture.allocator));
    BufferCache cache = unwrap_result(BufferCache::create(fixture.allocator));
    const TagScope tag_scope(unwrap_result(fixture.allocator.create_tag("level")));
    const OriginScope origin_scope;
    const Slice slice = unwrap_result(pool.allocate(100));
    const CachedBuffer cached = unwrap_result(cache.acquire(kib, VK_BUFFER_USAGE_TRANSFER_DST_BIT));

    const std::vector<nlohmann::json> allocations = list_dumped_allocations(fixture.allocator);
    CHECK(allocations.size() == 2);
    for (const nlohmann::json& allocation : allocations) {
        CHECK(allocation.contains("Name"));
        CHECK_FALSE(allocation.contains("Tag"));
        CHECK_FALSE(allocation.contains("Origin"));
    }
}

}  // namespace
}  // namespace ashlar::test
