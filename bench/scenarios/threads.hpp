// Creating and destroying a small buffer on several threads that share one allocator.
#pragma once

#include "adapters/trace_player.hpp"
#include "harness/suite.hpp"
#include "harness/timing.hpp"
#include "replay/resource.hpp"

#include <array>
#include <atomic>
#include <chrono>
#include <future>
#include <latch>
#include <thread>

namespace ashlar::bench {

template <class Adapter>
class SmallBuffers {
public:
    /// On `real`, or without it on a zero-cost device.
    explicit SmallBuffers(const Device* real) : adapter_(real ? *real : zero_cost_) {
        create(persistent_buffers_);
    }
    SmallBuffers(const SmallBuffers&) = delete;
    SmallBuffers& operator=(const SmallBuffers&) = delete;
    ~SmallBuffers() { destroy(persistent_buffers_); }

    /// Wall time over the pairs of all threads.
    double measure_ns_per_pair(unsigned threads) {
        if (threads == 1) return measure_ns_per_call([&] { create_and_destroy_batch(); }) / batch_size;

        std::latch ready(threads);
        std::vector<std::future<ThreadTiming>> workers(threads);
        for (auto& worker : workers)
            worker = std::async(std::launch::async, [&] { return run_timed_thread(ready); });
        ThreadTiming all{Clock::time_point::max(), Clock::time_point::min()};
        for (auto& worker : workers) {
            const ThreadTiming timing = worker.get();
            all = {std::min(all.start, timing.start), std::max(all.end, timing.end),
                   all.pairs + timing.pairs};
        }
        return std::chrono::duration<double, std::nano>(all.end - all.start).count() / all.pairs;
    }

    /// One thread creates batches of buffers, while this one destroys them.
    double measure_cross_thread_free_ns() {
        constexpr std::size_t batches = 400;
        std::vector<Batch> ring(16);
        std::atomic<std::size_t> created = 0;
        std::atomic<std::size_t> destroyed = 0;
        return measure_wall_ns([&] {
                   const std::jthread producer([&] {
                       for (; created < batches; ++created) {
                           while (created - destroyed == ring.size()) std::this_thread::yield();
                           create(ring[created % ring.size()]);
                       }
                   });
                   for (; destroyed < batches; ++destroyed) {
                       while (destroyed == created) std::this_thread::yield();
                       destroy(ring[destroyed % ring.size()]);
                   }
               }) /
               (batches * batch_size);
    }

private:
    static constexpr std::size_t batch_size = 100;
    using Batch = std::array<typename Adapter::Resource, batch_size>;
    using Clock = std::chrono::steady_clock;

    struct ThreadTiming {
        Clock::time_point start;
        Clock::time_point end;
        double pairs = 0;
    };

    void create(Batch& batch) {
        for (auto& buffer : batch) adapter_.create(buffer, info_, trace::Intent::gpu);
    }
    void destroy(Batch& batch) {
        for (auto& buffer : batch) adapter_.destroy_buffer(buffer);
    }
    void create_and_destroy_batch() {
        typename Adapter::Resource buffer{};
        for (std::size_t pair = 0; pair < batch_size; ++pair) {
            adapter_.create(buffer, info_, trace::Intent::gpu);
            adapter_.destroy_buffer(buffer);
        }
    }

    /// The first batch is not timed, because an engine's long-lived threads amortise their setup.
    ThreadTiming run_timed_thread(std::latch& ready) {
        {
            const std::shared_ptr<void> arrive(nullptr, [&](void*) { ready.count_down(); });
            create_and_destroy_batch();
        }
        while (!ready.try_wait()) std::this_thread::yield();
        ThreadTiming timing{Clock::now()};
        do {
            create_and_destroy_batch();
            timing.pairs += batch_size;
            timing.end = Clock::now();
        } while (timing.end - timing.start < std::chrono::milliseconds(15));
        return timing;
    }

    const VkBufferCreateInfo info_ = make_plain_buffer_info(1024);
    ZeroCostDevice zero_cost_;
    Adapter adapter_;
    Batch persistent_buffers_{};  ///< They keep a block in use.
};

template <class Adapter, class Make>
void add_small_buffer(const CaseRegistrar& registrar, const std::string& group, Make make) {
    for (const unsigned threads : {1U, 2U, 4U, 8U, 16U}) {
        if (threads > std::max(2U, std::thread::hardware_concurrency())) break;
        registrar.add(group + std::to_string(threads), 27, make,
                      [threads](SmallBuffers<Adapter>& buffers) -> Metrics {
                          return {{"pair_ns", buffers.measure_ns_per_pair(threads)}};
                      });
    }
}

template <class Adapter>
void add_small_buffer_on_real_driver(const CaseRegistrar& registrar) {
    add_small_buffer<Adapter>(registrar, "real-threads/", [&suite = registrar.suite] {
        return std::make_shared<SmallBuffers<Adapter>>(&suite.get_real_device());
    });
    registrar.add("real-fill/20000", 9, [&suite = registrar.suite]() -> Metrics {
        Adapter adapter(suite.get_real_device());
        std::vector<typename Adapter::Resource> buffers(20'000);
        const VkBufferCreateInfo info = make_plain_buffer_info(1024);
        const double ns = measure_wall_ns([&] {
            for (auto& buffer : buffers) adapter.create(buffer, info, trace::Intent::gpu);
            for (auto& buffer : buffers) adapter.destroy_buffer(buffer);
        });
        return {{"pair_ns", ns / static_cast<double>(buffers.size())}};
    });
}

template <class Adapter>
void add_threads(const CaseRegistrar& registrar) {
    const auto make = [] { return std::make_shared<SmallBuffers<Adapter>>(nullptr); };
    add_small_buffer<Adapter>(registrar, "threads/", make);
    registrar.add("threads/hand-over", 27, make, [](SmallBuffers<Adapter>& buffers) -> Metrics {
        return {{"pair_ns", buffers.measure_cross_thread_free_ns()}};
    });
    add_small_buffer_on_real_driver<Adapter>(registrar);
}

}  // namespace ashlar::bench
