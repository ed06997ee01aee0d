#include "specification/fixtures.hpp"

namespace ashlar::test {

TEST_CASE("ring and slice offsets and addresses meet the alignment of each usage") {
    const auto [usage, expected_alignment] = GENERATE(table<VkBufferUsageFlags, std::uint64_t>({
        {VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR, 64},
        {VK_BUFFER_USAGE_SAMPLER_DESCRIPTOR_BUFFER_BIT_EXT, 256},
        {VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT, 256},
        {VK_BUFFER_USAGE_PUSH_DESCRIPTORS_DESCRIPTOR_BUFFER_BIT_EXT, 256},
        {VK_BUFFER_USAGE_MICROMAP_STORAGE_BIT_EXT, 256},
        {VK_BUFFER_USAGE_MICROMAP_BUILD_INPUT_READ_ONLY_BIT_EXT, 256},
        {newer::usage_descriptor_heap, 8 * kib},
        {1U << 30, 64 * kib},  // unknown
    }));
    AllocatorFixture fixture(load_layout(unified_gpu), {}, {.descriptor_heap_alignment = 8 * kib});
    unwrap_result(fixture.allocator.advance(1, 0));
    // These misalign the next buffer in the block.
    const Buffer dynamic_neighbor = fixture.create_buffer(200 * kib + 64, {.intent = Intent::dynamic});
    const Buffer static_neighbor = fixture.create_buffer(200 * kib + 64);
    const VkBufferUsageFlags full_usage = usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    FrameRing ring = unwrap_result(FrameRing::create(fixture.allocator, {.usage = full_usage}));
    SlicePool pool = unwrap_result(SlicePool::create(fixture.allocator, {.usage = full_usage}));
    std::vector<Slice> slices;
    for (int count = 0; count < 4; ++count) {
        const FrameRange range = unwrap_result(ring.allocate(48));
        CHECK((range.offset | range.device_address) % expected_alignment == 0);
        const Slice& slice = slices.emplace_back(unwrap_result(pool.allocate(48)));
        CHECK((slice.offset() | slice.device_address()) % expected_alignment == 0);
    }
}

}  // namespace ashlar::test
