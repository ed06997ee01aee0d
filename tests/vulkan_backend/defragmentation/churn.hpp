#pragma once

#include <ashlar/ashlar.hpp>

#include "device/device.hpp"

namespace ashlar::test {

struct ChurnResult {
    std::uint64_t moved_buffers = 0;
    std::uint64_t moved_images = 0;
    std::uint64_t checked_part_count = 0;
    std::uint64_t wrong_part_count = 0;
};

/// Runs frames, two in flight, that create and destroy buffers and images of varied formats and step the
/// defragmenter. The GPU writes to resources immediately before and after they move. Each resource is read
/// back before its destruction.
ChurnResult run_churn(const tools::Device& device, const Algorithm& algorithm, std::uint64_t frames);

}  // namespace ashlar::test
