#include "device/frame_queue.hpp"
#include "support/allocator_fixture.hpp"

#include <cstring>

namespace ashlar::test {
namespace {

void fill_on_gpu(const tools::Device& device, const Buffer& buffer, std::uint32_t word) {
    tools::FrameQueue queue(device);
    VkCommandBuffer commands = queue.begin();
    device.vk.vkCmdFillBuffer(commands, buffer.handle(), 0, VK_WHOLE_SIZE, word);
    const VkMemoryBarrier to_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
                                  VK_ACCESS_HOST_READ_BIT};
    device.vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                                   &to_host, 0, nullptr, 0, nullptr);
    queue.submit();
}

std::uint32_t read_word(const Buffer& buffer, std::uint64_t offset) {
    std::uint32_t word = 0;
    unwrap_result(buffer.read(&word, sizeof word, offset));
    return word;
}

tools::DeviceLayout make_non_coherent_layout(std::uint64_t atom_size) {
    tools::DeviceLayout layout = load_layout("arm-mali-g68");
    layout.limits.non_coherent_atom_size = atom_size;
    return layout;
}

}  // namespace

TEST_CASE("read returns the data that the GPU wrote, on every layout") {
    for (const std::string& name : list_layout_names()) {
        CAPTURE(name);
        AllocatorFixture fixture(load_layout(name));
        const Buffer buffer = fixture.create_buffer(4000, {.intent = Intent::readback});
        CHECK(read_word(buffer, 3996) != 0x11223344);
        fill_on_gpu(fixture.device, buffer, 0x11223344);
        CHECK(read_word(buffer, 3996) == 0x11223344);
    }
}

TEST_CASE("adjacent non-coherent allocations share no nonCoherentAtomSize atom") {
    AllocatorFixture fixture(make_non_coherent_layout(GENERATE(64U, 256U)),
                             [](AllocatorOptions& options) { options.policy.cache_small_ranges = false; },
                             {.buffer_alignment = 4});
    const std::vector<Buffer> pair = fixture.create_buffers(2, 60, {.intent = Intent::readback});
    REQUIRE_FALSE(has_memory_flags(pair[0], host_coherent));
    std::memset(pair[0].data(), 0x5A, 60);
    REQUIRE_OK(pair[1].invalidate());
    REQUIRE_OK(pair[0].flush());
    CHECK(read_word(pair[0], 56) == 0x5A5A5A5A);
}

TEST_CASE("flushed ranges are multiples of nonCoherentAtomSize, or end at the end of the memory object") {
    AllocatorFixture fixture(make_non_coherent_layout(GENERATE(64U, 256U)), {}, {.buffer_alignment = 4});
    const Buffer buffer =
        fixture.create_buffer(1000, {.intent = Intent::readback, .dedicated = Dedicated::always});
    REQUIRE(buffer.block().size == 1000);
    REQUIRE_OK(buffer.flush(3, 5));
    REQUIRE_OK(buffer.flush(0, 0));
    REQUIRE_OK(buffer.flush());
    REQUIRE_OK(buffer.invalidate(990));
    CHECK(fixture.device.call_count("vkFlushMappedMemoryRanges") == 2);
    CHECK(buffer.flush(990, 11).error() == Error::out_of_range);
    CHECK(buffer.flush(1001).error() == Error::out_of_range);
}

TEST_CASE("a partial-atom write preserves the GPU's data in the rest of the atom") {
    AllocatorFixture fixture(make_non_coherent_layout(256));
    const Buffer buffer = fixture.create_buffer(1024, {.intent = Intent::readback});
    fill_on_gpu(fixture.device, buffer, 1);
    const std::vector<std::uint32_t> twos(100, 2);
    REQUIRE_OK(buffer.write(twos.data(), 400, 200));
    CHECK(std::vector{read_word(buffer, 196), read_word(buffer, 200), read_word(buffer, 596),
                      read_word(buffer, 600)} == std::vector<std::uint32_t>{1, 2, 2, 1});
}

TEST_CASE("coherent memory is never flushed, and read and write validate their arguments") {
    AllocatorFixture fixture;
    const Buffer buffer = fixture.create_buffer(64, {.intent = Intent::upload});
    const std::uint64_t value = 9;
    REQUIRE_OK(buffer.write(&value, 8, 56));
    REQUIRE_OK(buffer.flush());
    CHECK(fixture.device.call_count("vkFlushMappedMemoryRanges") == 0);
    CHECK(buffer.write(nullptr, 8).error() == Error::missing_data);
    CHECK(buffer.read(nullptr, 8).error() == Error::missing_data);
    CHECK(buffer.write(&value, 8, 57).error() == Error::out_of_range);
    CHECK(buffer.write(&value, 8, UINT64_MAX).error() == Error::out_of_range);
    CHECK(read_word(buffer, 56) == 9);
    CHECK(fixture.create_buffer(64).write(&value, 8).error() == Error::not_mappable);
    CHECK(fixture.create_buffer(64, {.mapped = true}).data() == nullptr);
}

TEST_CASE("with map_on_demand, a block is mapped only while its map count is above 0") {
    AllocatorFixture fixture(load_layout("intel-uhd-windows"),
                             [](AllocatorOptions& options) { options.map_on_demand = true; });
    Buffer first_buffer = fixture.create_buffer(64);
    Buffer second_buffer = fixture.create_buffer(64);
    CHECK(fixture.device.live().mappings == 0);
    std::byte* first = unwrap_result(first_buffer.map());
    CHECK(unwrap_result(first_buffer.map()) == first);
    CHECK(unwrap_result(second_buffer.map()) == first + 64);
    REQUIRE_OK(second_buffer.unmap());
    CHECK(second_buffer.unmap().error() == Error::not_mapped);
    CHECK((second_buffer.data() == nullptr && first_buffer.data() == first &&
           fixture.device.live().mappings == 1));
    first_buffer.reset();
    CHECK(fixture.device.live().mappings == 0);
    CHECK(fixture.device.call_count("vkMapMemory") == 1);
}

TEST_CASE("a vkMapMemory failure returns map_failed only from calls that need a mapping") {
    AllocatorFixture fixture(load_layout("intel-uhd-windows"));
    fixture.device.fail_when([](const tools::DriverCall& call) { return call.function == "vkMapMemory"; },
                             VK_ERROR_MEMORY_MAP_FAILED);
    const Buffer unmapped = fixture.create_buffer(64);
    for (int attempt = 0; attempt < 20; ++attempt) {
        CHECK(unmapped.map().error() == Error::map_failed);
        CHECK(fixture.allocator.create_buffer(make_buffer_info(64), {.intent = Intent::upload}).error() ==
              Error::map_failed);
    }
    fixture.device.fail_when({});
    CHECK(fixture.create_buffer(64, {.intent = Intent::upload}).data() != nullptr);
    CHECK(unwrap_result(unmapped.map()) != nullptr);
    REQUIRE_OK(unmapped.unmap());
    CHECK(fixture.device.live().mappings == 0);
    CHECK(fixture.allocator.usage().allocations == 1);
}

}  // namespace ashlar::test
