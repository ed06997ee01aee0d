// Slices, per-frame data and small uploads on the real driver. An adapter has a class for each.
#pragma once

#include "device/frame_queue.hpp"
#include "scenarios/threads.hpp"
#include "trace/random.hpp"

#include <benchmark/benchmark.h>

#include <numeric>

namespace ashlar::bench {

inline constexpr std::size_t live_ranges = 1000;
inline constexpr VkDeviceSize uniform_block_bytes = 256;
inline constexpr std::size_t small_upload_count = 10'000;
inline constexpr VkDeviceSize small_upload_bytes = 1024;

/// Each step replaces one of the live ranges, at random, with one of 64 B to 64 KiB.
template <class Ranges>
void add_slices(const CaseRegistrar& registrar) {
    struct State {
        explicit State(Suite& suite) : ranges(suite.get_real_device()), steps(8 * live_ranges) {
            trace::Random random(suite.settings.seed);
            for (auto& step : steps) step = {random.below(live_ranges), random.log_uniform(64, 64 << 10)};
        }
        Ranges ranges;
        std::vector<std::pair<std::size_t, VkDeviceSize>> steps;
    };
    registrar.add(
        "real-streaming/slice", 15, [&suite = registrar.suite] { return std::make_shared<State>(suite); },
        [](State& state) -> Metrics {
            const double ns = measure_ns_per_call([&] {
                for (const auto& [index, size] : state.steps) state.ranges.replace(index, size);
            });
            return {{"pair_ns", ns / static_cast<double>(state.steps.size())}};
        });
}

/// A frame takes 1,000 mapped uniform blocks, and two frames are in flight. Ending the frame is timed too.
template <class Blocks>
void add_frame_data(const CaseRegistrar& registrar) {
    constexpr int blocks_per_frame = 1000;
    registrar.add(
        "real-streaming/ring", 15,
        [&suite = registrar.suite] { return std::make_shared<Blocks>(suite.get_real_device()); },
        [](Blocks& blocks) -> Metrics {
            const double ns = measure_ns_per_call([&] {
                for (int count = 0; count < blocks_per_frame; ++count)
                    benchmark::DoNotOptimize(blocks.allocate_block());
                blocks.end_frame();
            });
            return {{"pair_ns", ns / blocks_per_frame}};
        });
}

/// The destinations of the small uploads: consecutive in one buffer, every other KiB of one buffer in random
/// order, or one buffer each.
enum class UploadPattern : std::uint8_t { adjacent, scattered, separate };

/// Times the host's work only: staging, recording and recycling the staging memory.
template <class Uploads>
class SmallUploads {
public:
    SmallUploads(Suite& suite, UploadPattern pattern)
        : is_separate_(pattern == UploadPattern::separate),
          uploads_(suite.get_real_device(), is_separate_ ? small_upload_count : 1,
                   is_separate_ ? small_upload_bytes : 2 * small_upload_count * small_upload_bytes),
          queue_(suite.get_real_device(), 1),
          upload_indices_(small_upload_count) {
        std::iota(upload_indices_.begin(), upload_indices_.end(), 0);
        if (pattern == UploadPattern::scattered) {
            trace::Random random(suite.settings.seed);
            for (std::size_t& upload_index : upload_indices_) upload_index *= 2;
            for (std::size_t index = 1; index < upload_indices_.size(); ++index)
                std::swap(upload_indices_[index], upload_indices_[random.below(index + 1)]);
        }
        measure_frame_ns();
    }

    double measure_frame_ns() {
        VkCommandBuffer commands = queue_.begin();
        const double recording = measure_wall_ns([&] {
            for (const std::size_t upload_index : upload_indices_)
                uploads_.upload(commands, is_separate_ ? upload_index : 0,
                                is_separate_ ? 0 : upload_index * small_upload_bytes, data_.data());
            uploads_.record(commands);
        });
        queue_.submit();
        queue_.wait_idle();
        return recording + measure_wall_ns([&] { uploads_.end_frame(); });
    }

private:
    const bool is_separate_;
    Uploads uploads_;
    FrameQueue queue_;
    std::vector<std::size_t> upload_indices_;
    std::array<std::byte, small_upload_bytes> data_{};
};

template <class Uploads>
void add_small_uploads(const CaseRegistrar& registrar, const std::string& name, UploadPattern pattern) {
    registrar.add(
        "real-streaming/small-uploads/" + name, 15,
        [&suite = registrar.suite, pattern] {
            return std::make_shared<SmallUploads<Uploads>>(suite, pattern);
        },
        [](SmallUploads<Uploads>& uploads) -> Metrics {
            return {{"host_ms", uploads.measure_frame_ns() / 1e6}};
        });
}

template <class Uploads>
void add_small_uploads(const CaseRegistrar& registrar) {
    add_small_uploads<Uploads>(registrar, "adjacent", UploadPattern::adjacent);
    add_small_uploads<Uploads>(registrar, "scattered", UploadPattern::scattered);
    add_small_uploads<Uploads>(registrar, "separate", UploadPattern::separate);
}

}  // namespace ashlar::bench
