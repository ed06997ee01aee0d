#include "support/threads.hpp"
#include "device/frame_queue.hpp"
#include "support/fragmentation.hpp"

#include <atomic>
#include <thread>

namespace ashlar::test {

TEST_CASE("another thread can free the sources of an open pass during end_pass", "[threads]") {
    AllocatorFixture fixture;
    std::vector<Buffer> buffers = create_fragmented_buffers(fixture, 2000, 16 * kib, {.name = "doomed"});
    Compactor compactor = unwrap_result(Compactor::create(fixture.allocator));
    REQUIRE(unwrap_result(compactor.begin_pass()).count > 100);
    run_on_threads(
        2, [&](unsigned thread) { thread == 0 ? buffers.clear() : unwrap_result(compactor.end_pass()); });
    CHECK(fixture.allocator.usage().allocations == 0);
    CHECK(fixture.device.live().buffers == 0);
}

TEST_CASE("three threads allocate, write and free concurrently with defragmentation", "[threads]") {
    const Destruction destruction = GENERATE(Destruction::immediate, Destruction::deferred);
    const bool on_demand = GENERATE(false, true);
    AllocatorFixture fixture(load_layout("intel-uhd-windows"), [&](AllocatorOptions& options) {
        options.destruction = destruction;
        options.map_on_demand = on_demand;
        options.policy.max_block_size = mib;
    });
    Defragmenter defragmenter = unwrap_result(Defragmenter::create(fixture.allocator));
    std::atomic<std::uint64_t> moves = 0;
    std::atomic<int> worker_count = 3;
    std::atomic<int> mismatch_count = 0;

    const auto work = [&](unsigned thread) {
        std::mt19937_64 random(thread);
        std::vector<std::pair<Buffer, std::uint64_t>> owned_buffers;
        for (int round = 0; round < 1000 && (round < 10 || moves < 500); ++round) {
            while (owned_buffers.size() < 200)
                owned_buffers.emplace_back(fixture.create_buffer(sample_log_uniform(random, 64, 256 * kib),
                                                                 {.movable = true, .name = "busy"}),
                                           0);
            erase_random(owned_buffers, random);
            for (auto& [buffer, value] : owned_buffers) {
                std::uint64_t read = value;
                if (value != 0 && buffer.read(&read, 8, 56) && read != value) ++mismatch_count;
                const std::uint64_t next = random();
                if (buffer.write(&next, 8, 56)) value = next;  // fails during a move
                std::this_thread::yield();
            }
        }
    };
    run_on_threads(4, [&](unsigned thread) {
        if (thread != 0) {
            const std::shared_ptr<void> exit_guard(nullptr, [&](void*) { --worker_count; });
            return work(thread);
        }
        for (tools::FrameQueue queue(fixture.device); worker_count != 0; queue.submit()) {
            VkCommandBuffer commands = queue.begin();
            unwrap_result(
                fixture.allocator.advance(queue.get_recording_frame(), queue.get_completed_frame()));
            moves += unwrap_result(defragmenter.step(commands, {.max_moves = 20}, ignore_moves)).moves;
            std::this_thread::yield();
        }
    });
    defragmenter.stop();
    fixture.allocator.drain();
    CHECK(moves >= 500);
    CHECK(mismatch_count == 0);
    CHECK(fixture.allocator.usage().allocations == 0);
}

}  // namespace ashlar::test
