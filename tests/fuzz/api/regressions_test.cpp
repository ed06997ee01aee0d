// Regression tests for faults in callbacks, lifetimes and mapping.
#include "support/allocator_fixture.hpp"
#include "support/counting_host.hpp"

#include <latch>
#include <thread>

namespace ashlar::test {
namespace {

std::function<void(const BlockInfo&)> free_block_handler;
std::function<void()> free_handler;

void install_handlers(AllocatorOptions& options) {
    options.hooks.on_free_block = [](void*, const BlockInfo& block) {
        if (free_block_handler) std::exchange(free_block_handler, nullptr)(block);
    };
    options.hooks.on_free = [](void*, const AllocationView&) {
        if (free_handler) std::exchange(free_handler, nullptr)();
    };
}

}  // namespace

TEST_CASE("a hook's request in a pool that is being destroyed returns nested_call") {
    AllocatorFixture fixture(install_handlers);
    // With a chain, the block can't pass to the shared cache.
    const VkMemoryAllocateFlagsInfo chain{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO};
    Pool pool = unwrap_result(fixture.allocator.create_pool(
        {.memory_type = SmallBar::device_type, .min_blocks = 1, .memory_next = &chain}));
    fixture.create_buffer(kib, {.pool = pool});
    std::vector<Error> errors;
    free_block_handler = [&](const BlockInfo& block) {
        errors = {fixture.allocator.allocate(make_requirements(kib), {.pool = block.pool}).error(),
                  fixture.allocator.reserve(kib, {.pool = block.pool}).error()};
    };
    pool.reset();
    CHECK(errors == std::vector{Error::nested_call, Error::nested_call});
}

TEST_CASE("a free terminates when each on_free_block call allocates and frees a block") {
    constexpr unsigned max_call_count = 1000;
    const std::uint64_t size = GENERATE(12 * mib, 44 * mib, 100 * mib, 300 * mib, 700 * mib);
    CAPTURE(size);
    AllocatorFixture fixture(install_handlers);
    const Buffer resident = fixture.create_buffer(size * 9 / 2, {.dedicated = Dedicated::always});
    unsigned call_count = 0;
    const std::function<void(const BlockInfo&)> allocate_and_free = [&](const BlockInfo&) {
        if (++call_count < max_call_count) free_block_handler = allocate_and_free;
        static_cast<void>(fixture.allocator.create_buffer(make_buffer_info(size)));
    };
    free_block_handler = allocate_and_free;
    fixture.create_buffer(size, {.dedicated = Dedicated::always});
    free_block_handler = nullptr;
    CHECK(call_count < max_call_count);
}

TEST_CASE("create_buffer_alias on a move's destination returns moving") {
    AllocatorFixture fixture([](AllocatorOptions& options) { options.policy.max_block_size = mib; });
    std::vector<Buffer> buffers = fixture.create_buffers(64, 64 * kib, {.movable = true});
    for (std::size_t index = 0; index < buffers.size(); index += 2) buffers[index].reset();
    Compactor compactor = unwrap_result(Compactor::create(fixture.allocator));
    const MoveList moves = unwrap_result(compactor.begin_pass());
    REQUIRE(moves.count != 0);
    CHECK(fixture.allocator.create_buffer_alias(moves.begin()->destination, make_buffer_info(kib)).error() ==
          Error::moving);
}

TEST_CASE("a vkMapMemory failure does not make unmapped requests spill") {
    const VkResult result = GENERATE(VK_ERROR_MEMORY_MAP_FAILED, VK_ERROR_OUT_OF_HOST_MEMORY,
                                     VK_ERROR_OUT_OF_DEVICE_MEMORY, VK_ERROR_UNKNOWN);
    AllocatorFixture fixture;
    fixture.device.fail_when(
        [](const tools::DriverCall& call) {
            return call.function == "vkMapMemory" && call.heap == SmallBar::bar_heap;
        },
        result);
    AllocationOptions options{.intent = Intent::custom,
                              .flags = {.required = mappable, .preferred = device_local}};
    options.mapped = true;
    CHECK(fixture.get_heap_index(fixture.create_buffer(4 * kib, options)) == SmallBar::host_heap);
    options.mapped = false;
    CHECK(fixture.get_heap_index(fixture.create_buffer(4 * kib, options)) == SmallBar::bar_heap);
}

TEST_CASE("any vkMapMemory error releases retained mappings and is retried") {
    const VkResult result =
        GENERATE(VK_ERROR_MEMORY_MAP_FAILED, VK_ERROR_OUT_OF_HOST_MEMORY, VK_ERROR_UNKNOWN);
    AllocatorFixture fixture([](AllocatorOptions& options) { options.map_on_demand = false; });
    const std::vector<Buffer> buffers =
        fixture.create_buffers(2, kib, {.dedicated = Dedicated::always, .flags = {.required = mappable}});
    for (int count = 0; count < 8; ++count) unwrap_result(buffers[0].write(&count, sizeof count));
    REQUIRE(fixture.device.live().mappings == 1);
    fixture.device.fail_nth_call("vkMapMemory", 1, result);
    REQUIRE_OK(buffers[1].map());
    CHECK(fixture.device.live().mappings == 1);
}

TEST_CASE("a request that fails with out_of_host_memory leaves no mapping") {
    for (std::size_t success_count = 0;; ++success_count) {
        CountingHost host;
        AllocatorFixture fixture(
            [&](AllocatorOptions& options) { options.host_memory = host.get_host_memory(); });
        host.fail_after(success_count);
        if (fixture.allocator.create_buffer(make_buffer_info(kib), {.intent = Intent::upload})) break;
        CHECK(fixture.device.live().mappings == 0);
    }
}

// ThreadSanitizer reports the failure.
TEST_CASE("a walk visitor can read an allocation that another thread is destroying", "[threads]") {
    AllocatorFixture fixture(install_handlers);
    Buffer buffer = fixture.create_buffer(kib, {.movable = true, .flags = {.required = mappable}});
    *unwrap_result(buffer.map()) = std::byte{7};
    std::latch hook_started(1);
    std::latch visitor_started(1);
    free_handler = [&] {
        hook_started.count_down();
        visitor_started.wait();
    };
    const std::jthread thread([&] { buffer.reset(); });
    hook_started.wait();
    std::byte value{};
    fixture.allocator.walk([](const BlockInfo&) {},
                           [&](const AllocationView& allocation) {
                               visitor_started.count_down();
                               unwrap_result(allocation.read(&value, 1));
                               CHECK(allocation.data() != nullptr);
                           });
    CHECK(value == std::byte{7});
}

}  // namespace ashlar::test
