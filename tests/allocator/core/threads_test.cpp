#include "support/threads.hpp"
#include "support/allocator_fixture.hpp"

#include <atomic>
#include <cstring>
#include <latch>
#include <mutex>
#include <thread>

namespace ashlar::test {
namespace {

/// Mutex-protected slots through which threads exchange buffers.
class Exchange {
public:
    Buffer swap(std::size_t slot, Buffer buffer) {
        const std::scoped_lock lock(mutexes_[slot % size]);
        return std::exchange(slots_[slot % size], std::move(buffer));
    }

private:
    static constexpr std::size_t size = 256;
    std::array<std::mutex, size> mutexes_;
    std::array<Buffer, size> slots_;
};

void write_size_tag(const Buffer& buffer) {
    const std::uint64_t size = buffer.size();
    std::memcpy(unwrap_result(buffer.map()), &size, sizeof size);
    unwrap_result(buffer.flush());
    unwrap_result(buffer.unmap());
}

bool has_size_tag(const Buffer& buffer) {
    std::uint64_t tag = 0;
    unwrap_result(buffer.read(&tag, sizeof tag));
    return tag == buffer.size();
}

}  // namespace

// The simulated driver reports a map or unmap that is concurrent with a bind or a flush.
TEST_CASE("eight threads create, map and free each other's buffers", "[threads]") {
    const bool on_demand = GENERATE(false, true);
    const Destruction destruction = GENERATE(Destruction::immediate, Destruction::deferred);
    AllocatorFixture fixture(load_layout("arm-mali-g68"), [&](AllocatorOptions& options) {
        options.map_on_demand = on_demand;
        options.destruction = destruction;
    });
    std::atomic<int> wrong_tag_count = 0;
    {
        Exchange exchange;
        run_on_threads(8, [&](unsigned thread) {
            std::mt19937_64 random(thread);
            for (std::uint64_t step = 1; step <= 1000; ++step) {
                Buffer created = fixture.create_buffer(
                    sample_log_uniform(random, 64, step % 16 == 0 ? 4 * mib : 64 * kib),
                    {.intent = static_cast<Intent>(random() % 3), .name = step % 8 == 0 ? "named" : nullptr});
                write_size_tag(created);
                const Buffer received = exchange.swap(random(), std::move(created));
                if (received && !has_size_tag(received)) ++wrong_tag_count;
                if (thread == 0) unwrap_result(fixture.allocator.advance(step, step - 1));
                if (thread == 1 && step % 100 == 0) fixture.allocator.trim();
                if (thread == 2 && step % 100 == 0) unwrap_result(fixture.allocator.reserve(4 * mib));
                if (thread == 3 && step % 100 == 0) unwrap_result(fixture.allocator.validate());
            }
        });
    }
    CHECK(wrong_tag_count == 0);
    CHECK(fixture.device.overlap_count() == 0);
    fixture.allocator.drain();
    CHECK(fixture.allocator.usage().allocations == 0);
}

TEST_CASE("walk reads consistent user data during concurrent set_user_data calls", "[threads]") {
    AllocatorFixture fixture;
    std::vector<std::size_t> values(2000, 1);
    Buffer buffer = fixture.create_buffer(256, {.user_data = values.data()});
    int stale_value_count = 0;
    const auto check_user_data = [&](const AllocationView& view) {
        const auto* value = static_cast<const std::size_t*>(view.user_data());
        stale_value_count += value != &values[*value - 1];
    };
    run_on_threads(2, [&](unsigned thread) {
        for (std::size_t step = 1; step < values.size(); ++step) {
            if (thread == 0) {
                values[step] = step + 1;
                buffer.set_user_data(&values[step]);
            } else {
                fixture.allocator.walk([](const BlockInfo&) {}, check_user_data);
            }
        }
    });
    CHECK(stale_value_count == 0);
}

TEST_CASE("budget stays within bounds while another thread allocates and frees blocks", "[threads]") {
    const bool is_reported = GENERATE(false, true);
    AllocatorFixture fixture(
        [&](AllocatorOptions& options) { options.features.memory_budget = is_reported; });
    const auto create_dedicated_buffer = [&] {
        return fixture.create_buffer(mib, {.dedicated = Dedicated::always});
    };
    const Buffer long_lived_buffer = create_dedicated_buffer();
    const Budget before = fixture.allocator.budget(SmallBar::device_heap);
    int wrong_budget_count = 0;
    run_on_threads(2, [&](unsigned thread) {
        for (int step = 0; step < 1000; ++step) {
            if (thread == 0) {
                create_dedicated_buffer();
                continue;
            }
            // The driver's usage may be sampled before a block is freed and stored afterwards.
            const Budget current = fixture.allocator.budget(SmallBar::device_heap);
            const std::uint64_t max_usage = before.usage + (is_reported ? 2 : 1) * mib;
            wrong_budget_count +=
                current.budget != before.budget || current.usage < mib || current.usage > max_usage;
        }
    });
    CHECK(wrong_budget_count == 0);
    CHECK(fixture.allocator.budget(SmallBar::device_heap).usage == before.usage);
}

TEST_CASE("a pool can be reset as soon as its allocation count is 0", "[threads]") {
    AllocatorFixture fixture([](AllocatorOptions& options) { options.map_on_demand = true; });
    for (int round = 0; round < 8; ++round) {
        Pool pool = unwrap_result(fixture.allocator.create_pool(
            {.memory_type = SmallBar::upload_type, .block_size = 64 * kib, .max_blocks = 1}));
        const AllocationOptions in_pool{.pool = pool};
        std::latch all_allocated(8);
        run_on_threads(9, [&](unsigned thread) {
            if (thread == 8) {
                all_allocated.wait();
                while (pool.usage().allocations != 0) std::this_thread::yield();
                pool.reset();
                return;
            }
            // The pool's only block is allocated and freed concurrently; no request may get pool_full.
            for (int step = 0; step < 20; ++step) write_size_tag(fixture.create_buffer(256, in_pool));
            const Buffer last = fixture.create_buffer(256, in_pool);
            all_allocated.count_down();
            write_size_tag(last);
        });
        fixture.allocator.trim();
        REQUIRE(fixture.device.committed_bytes() == 0);
    }
}

TEST_CASE("peak committed memory is at most 32 MiB with one producer thread and one consumer thread",
          "[threads]") {
    AllocatorFixture fixture;
    std::mutex mutex;
    std::vector<Allocation> queue;
    std::atomic<bool> is_done = false;
    run_on_threads(2, [&](unsigned thread) {
        std::mt19937_64 random(1);
        for (int allocation_count = 0; thread == 0 && allocation_count < 50'000;) {
            Allocation next = unwrap_result(
                fixture.allocator.allocate(make_requirements(sample_log_uniform(random, 64, 64 * kib))));
            std::unique_lock lock(mutex);
            if (queue.size() < 500) {
                queue.push_back(std::move(next));
                ++allocation_count;
            } else {
                lock.unlock();
                std::this_thread::yield();
            }
        }
        if (thread == 0) is_done = true;
        for (; !is_done; std::this_thread::yield()) {
            std::unique_lock lock(mutex);
            const std::vector<Allocation> received = std::exchange(queue, {});
            lock.unlock();
        }
    });
    CHECK(fixture.allocator.history().peak_committed_bytes <= 32 * mib);  // 450 MiB is allocated in total
}

TEST_CASE("at most 64 MiB stays committed after each of 40 groups of 8 threads exits", "[threads]") {
    AllocatorFixture fixture;
    for (unsigned group = 0; group < 40; ++group) {
        run_on_threads(8, [&](unsigned thread) {
            std::mt19937_64 random(group * 8 + thread);
            std::vector<Allocation> allocations(100);
            for (int step = 0; step < 300; ++step) {
                allocations[random() % allocations.size()] = unwrap_result(
                    fixture.allocator.allocate(make_requirements(sample_log_uniform(random, 64, 64 * kib)),
                                               {.intent = static_cast<Intent>(random() % 4)}));
            }
        });
        REQUIRE(fixture.device.committed_bytes() <= 64 * mib);
    }
}

TEST_CASE("a thread blocked in vkAllocateMemory does not block allocations from existing blocks",
          "[threads]") {
    AllocatorFixture fixture;
    const Buffer first = fixture.create_buffer(64);
    std::latch driver_is_busy(1);
    std::latch others_are_done(1);
    fixture.device.during_call([&](const tools::DriverCall& call) {
        if (call.function != "vkAllocateMemory" || call.size != 32 * mib) return;
        driver_is_busy.count_down();
        others_are_done.wait();
    });
    const bool uses_reserve = GENERATE(false, true);
    run_on_threads(2, [&](unsigned thread) {
        if (thread == 0)
            return uses_reserve ? unwrap_result(fixture.allocator.reserve(32 * mib))
                                : fixture.create_buffer(32 * mib).reset();
        driver_is_busy.wait();
        fixture.create_buffers(100, 64 * kib);
        others_are_done.count_down();
    });
    CHECK(fixture.allocator.history().peak_committed_bytes > 32 * mib);
}

}  // namespace ashlar::test
