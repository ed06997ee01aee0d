// A frame loop with an Uploader and a Readback.
#pragma once

#include "device/frame_queue.hpp"
#include "device/vulkan_device.hpp"
#include "support/allocator_fixture.hpp"

#include <cstring>

namespace ashlar::test {

using Bytes = std::vector<unsigned char>;

inline constexpr const char* discrete_gpu = "nvidia-gtx-1660-small-bar";
inline constexpr const char* unified_gpu = "intel-uhd-windows";
/// Its HOST_CACHED memory is not HOST_COHERENT.
inline constexpr const char* tiler_gpu = "arm-mali-g68";
inline constexpr VkImageLayout sampled_layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;

inline Bytes make_random_bytes(std::size_t size, std::uint64_t seed = 1) {
    std::mt19937_64 random(seed);
    Bytes bytes(size + 8);
    for (std::size_t offset = 0; offset < size; offset += 8) {
        const std::uint64_t word = random();
        std::memcpy(&bytes[offset], &word, 8);
    }
    bytes.resize(size);
    return bytes;
}

inline Bytes get_ticket_bytes(const Ticket& ticket) {
    const auto* first = reinterpret_cast<const unsigned char*>(unwrap_result(ticket.data()));
    return {first, first + ticket.size()};
}

/// Keeps Catch2 from printing both operands, which may be megabytes long.
inline bool are_bytes_equal(const Bytes& lhs, const Bytes& rhs) { return lhs == rhs; }

inline VkImageCreateInfo make_texture_info(std::uint32_t width, std::uint32_t height,
                                           VkFormat format = VK_FORMAT_R8G8B8A8_UNORM) {
    VkImageCreateInfo info = make_image_info(
        width, height,
        VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    info.format = format;
    return info;
}

/// Invariant: `commands` is in the recording state.
struct FrameLoop {
    FrameLoop(const tools::Device& device, Allocator& clocked_allocator, const UploaderOptions& options = {},
              std::uint32_t frames_in_flight = 2)
        : uploader(unwrap_result(Uploader::create(clocked_allocator, options))),
          readback(unwrap_result(
              Readback::create(clocked_allocator, {.first_stage_size = options.first_stage_size}))),
          queue(device, frames_in_flight),
          allocator_(clocked_allocator) {
        begin_frame();
    }

    void record() {
        unwrap_result(uploader.record(commands));
        unwrap_result(readback.record(commands));
    }
    void advance_frame(int count = 1) {
        for (; count > 0; --count) {
            record();
            queue.submit();
            begin_frame();
        }
    }
    /// Submits the frame, and waits for the queue to be idle.
    void finish() {
        record();
        queue.submit();
        queue.wait_idle();
        begin_frame();
    }
    template <class... Arguments>
    Bytes read_back_bytes(const Arguments&... arguments) {
        const Ticket ticket = unwrap_result(readback.read(arguments...));
        finish();
        return get_ticket_bytes(ticket);
    }

    Uploader uploader;
    Readback readback;
    tools::FrameQueue queue;
    VkCommandBuffer commands = VK_NULL_HANDLE;

private:
    void begin_frame() {
        commands = queue.begin();
        unwrap_result(allocator_.advance(queue.get_recording_frame(), queue.get_completed_frame()));
    }

    Allocator& allocator_;
};

inline void defer_destruction(AllocatorOptions& options) { options.destruction = Destruction::deferred; }

/// Limits blocks to 128 KiB, so that a few resources span several blocks.
inline void use_small_blocks(AllocatorOptions& options) {
    options.policy.max_block_size = 128 * kib;
    options.policy.cache_small_ranges = false;
}

/// A FrameLoop on a simulated device.
struct FrameFixture : AllocatorFixture, FrameLoop {
    explicit FrameFixture(const std::string& layout_name = discrete_gpu, const UploaderOptions& options = {},
                          const ConfigureOptions& configure = defer_destruction,
                          std::uint32_t frames_in_flight = 2)
        : AllocatorFixture(load_layout(layout_name), configure),
          FrameLoop(device, allocator, options, frames_in_flight) {}

    std::uint64_t get_copy_count() const {
        return device.call_count("vkCmdCopyBuffer") + device.call_count("vkCmdUpdateBuffer");
    }
};

/// Runs `work(device, allocator)` on a real driver, under the validation layer.
template <class Work>
void run_on_real_driver(const Work& work) {
    const tools::VulkanDevice device({.validate = true});
    {
        AllocatorOptions options = tools::make_allocator_options(device);
        use_small_blocks(options);
        Allocator allocator = unwrap_result(Allocator::create(options));
        work(device, allocator);
    }
    for (const std::string& message : device.validation_errors()) FAIL_CHECK(message);
}

}  // namespace ashlar::test
