#pragma once

#include "scenarios/gpu_time.hpp"

#include <ashlar/allocator.hpp>

#include <span>

namespace ashlar::bench {

/// A compute pass that reads every word of some ranges, and checks their sums.
class SumPass {
public:
    static constexpr std::uint64_t range_bytes = 4 * mib;
    static constexpr std::size_t max_range_count = 256;

    struct Range {
        VkDeviceAddress address = 0;
        std::uint32_t expected_sum = 0;  ///< Modulo 2^32.
    };

    static bool is_supported(const Device& device) {
        return device.api_version >= VK_API_VERSION_1_2 && device.features.buffer_device_address;
    }

    explicit SumPass(const Device& device);
    SumPass(const SumPass&) = delete;
    SumPass& operator=(const SumPass&) = delete;
    ~SumPass();

    /// Runs after the commands that `queue` is recording, and returns its GPU time. Throws if a sum is wrong.
    double run(FrameQueue& queue, std::span<const Range> ranges);

private:
    void record_barrier(VkCommandBuffer commands) const;

    const Device& device_;
    Allocator allocator_;
    Buffer sums_;
    Buffer host_sums_;
    VkPipelineLayout layout_ = VK_NULL_HANDLE;
    VkPipeline pipeline_ = VK_NULL_HANDLE;
};

}  // namespace ashlar::bench
