#include "vulkan_backend/defragmentation/churn.hpp"

#include "device/frame_queue.hpp"
#include "support/allocator_fixture.hpp"

#include <cstring>
#include <deque>
#include <memory>

namespace ashlar::test {
namespace {

/// Half of a buffer, or one aspect of one mip level. Contains the pattern from offset `source`.
struct Part {
    VkBufferImageCopy region{};  // a buffer uses only `bufferOffset`
    std::uint64_t size = 0;
    std::uint64_t source = 0;
};

struct Resource {
    Allocation owner;
    std::vector<Part> parts;
    VkImageSubresourceRange subresource_range{};
    VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
};

struct ImageFormat {
    VkFormat format;
    VkImageType type;
    std::uint32_t block_width;
    std::vector<std::pair<VkImageAspectFlags, std::uint32_t>> aspects;  // aspect and texel block size
};

class Churn {
public:
    Churn(const tools::Device& device, const Algorithm& algorithm) : vk_(device.vk), queue_(device) {
        AllocatorOptions options = tools::make_allocator_options(device);
        options.destruction = Destruction::deferred;
        options.policy.algorithm = algorithm;
        options.policy.max_block_size = mib;  // forces several blocks
        allocator_ = unwrap_result(Allocator::create(options));
        defragmenter_ =
            unwrap_result(Defragmenter::create(allocator_, {.queue_family = device.queue_family}));

        // Each word is also a valid depth value.
        for (std::uint32_t& word : pattern_) word = static_cast<std::uint32_t>(random_() >> 40) | 0x3E000000;
        pattern_buffer_ = unwrap_result(
            allocator_.create_buffer(make_buffer_info(pattern_.size() * 4), {.intent = Intent::upload}));
        unwrap_result(pattern_buffer_.write(pattern_.data(), pattern_.size() * 4));
    }

    ChurnResult run(std::uint64_t frames) {
        for (std::uint64_t frame = 0; frame < frames; ++frame) {
            begin_frame();
            // The resource count alternates between 200 and 70, which fragments memory.
            const std::size_t target_count = frame / 25 % 2 == 0 ? 200 : 70;
            for (int count = 0; count < 8 && resources_.size() < target_count; ++count) add_resource();
            for (int count = 0; count < 8 && resources_.size() + 2 > target_count; ++count)
                remove_resource(random_() % resources_.size());
            for (int count = 0; count < 4; ++count) rewrite(*resources_[random_() % resources_.size()]);
            std::vector<Resource*> moved;
            unwrap_result(defragmenter_.step(commands_, {.max_moves = 12}, [&](const Moved& move) {
                ++(move.old_image ? result_.moved_images : result_.moved_buffers);
                moved.push_back(static_cast<Resource*>(move.resource.user_data()));
            }));
            for (std::size_t index = 0; index < moved.size(); index += 2) rewrite(*moved[index]);
            queue_.submit();
        }
        begin_frame();
        while (!resources_.empty()) remove_resource(0);
        queue_.submit();
        queue_.wait_idle();
        begin_frame();
        return result_;
    }

private:
    struct Readback {
        std::uint64_t frame;
        Buffer buffer;
        std::vector<Part> parts;
    };

    void begin_frame() {
        commands_ = queue_.begin();
        unwrap_result(allocator_.advance(queue_.get_recording_frame(), queue_.get_completed_frame()));
        for (; !readbacks_.empty() && readbacks_.front().frame <= queue_.get_completed_frame();
             readbacks_.pop_front()) {
            const Readback& readback = readbacks_.front();
            unwrap_result(readback.buffer.invalidate());
            const std::byte* bytes = readback.buffer.data();
            for (const Part& part : readback.parts) {
                ++result_.checked_part_count;
                if (std::memcmp(bytes, &pattern_[part.source / 4], part.size) != 0)
                    ++result_.wrong_part_count;
                bytes += align_up(part.size, 16);
            }
        }
    }

    void add_resource() {
        Resource& resource = *resources_.emplace_back(std::make_unique<Resource>());
        const AllocationOptions options{.movable = random_() % 10 != 0, .user_data = &resource};
        if (random_() % 2 == 0) {
            const std::uint64_t half = 16 * sample_log_uniform(random_, 1, 8192);
            resource.owner = unwrap_result(allocator_.create_buffer(make_buffer_info(2 * half), options));
            resource.parts = {{{0}, half}, {{half}, half}};
        } else {
            add_image(resource, options);
        }
        for (Part& part : resource.parts) write(resource, part);
    }

    void add_image(Resource& resource, const AllocationOptions& options) {
        constexpr VkImageAspectFlags color = VK_IMAGE_ASPECT_COLOR_BIT;
        static const std::array<ImageFormat, 5> formats{{
            {VK_FORMAT_R8G8B8A8_UNORM, VK_IMAGE_TYPE_2D, 1, {{color, 4}}},
            {VK_FORMAT_R8G8B8A8_UNORM, VK_IMAGE_TYPE_3D, 1, {{color, 4}}},
            {VK_FORMAT_BC1_RGBA_UNORM_BLOCK, VK_IMAGE_TYPE_2D, 4, {{color, 8}}},
            {VK_FORMAT_D16_UNORM, VK_IMAGE_TYPE_2D, 1, {{VK_IMAGE_ASPECT_DEPTH_BIT, 2}}},
            {VK_FORMAT_D32_SFLOAT_S8_UINT,
             VK_IMAGE_TYPE_2D,
             1,
             {{VK_IMAGE_ASPECT_DEPTH_BIT, 4}, {VK_IMAGE_ASPECT_STENCIL_BIT, 1}}},
        }};
        const ImageFormat& image_format = formats[random_() % formats.size()];
        const auto sample_range = [&](std::uint32_t min_value, std::uint32_t max_value) {
            return min_value + static_cast<std::uint32_t>(random_() % (max_value - min_value + 1));
        };
        VkImageCreateInfo info = make_image_info(
            sample_range(8, 120), sample_range(8, 120),
            VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
        info.format = image_format.format;
        info.imageType = image_format.type;
        info.mipLevels = sample_range(1, 4);
        (image_format.type == VK_IMAGE_TYPE_3D ? info.extent.depth : info.arrayLayers) = sample_range(1, 5);
        Image image = unwrap_result(allocator_.create_image(info, options));

        resource.subresource_range = {0, 0, info.mipLevels, 0, info.arrayLayers};
        for (const auto& [aspect, block_bytes] : image_format.aspects) {
            resource.subresource_range.aspectMask |= aspect;
            for (std::uint32_t level = 0; level < info.mipLevels; ++level) {
                const VkExtent3D extent{info.extent.width >> level, info.extent.height >> level,
                                        std::max(info.extent.depth >> level, 1U)};
                const std::uint64_t blocks =
                    std::uint64_t{(extent.width + image_format.block_width - 1) / image_format.block_width} *
                    ((extent.height + image_format.block_width - 1) / image_format.block_width);
                resource.parts.push_back({{0, 0, 0, {aspect, level, 0, info.arrayLayers}, {}, extent},
                                          blocks * extent.depth * info.arrayLayers * block_bytes});
            }
        }
        const VkImageLayout steady_layout =
            random_() % 2 == 0 ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
        unwrap_result(image.set_layout(steady_layout));
        resource.owner = std::move(image);
        record_barrier(resource, VK_IMAGE_LAYOUT_UNDEFINED, resource.layout = steady_layout);
    }

    /// Synchronizes only this test's transfers: the defragmenter must record its own barriers.
    void record_barrier(const Resource& resource, VkImageLayout from, VkImageLayout to) {
        constexpr VkAccessFlags transfers = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
        constexpr VkPipelineStageFlags stage = VK_PIPELINE_STAGE_TRANSFER_BIT;
        if (VkImage image = resource.owner.image()) {
            const VkImageMemoryBarrier barrier{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                               nullptr,
                                               transfers,
                                               transfers,
                                               from,
                                               to,
                                               VK_QUEUE_FAMILY_IGNORED,
                                               VK_QUEUE_FAMILY_IGNORED,
                                               image,
                                               resource.subresource_range};
            vk_.vkCmdPipelineBarrier(commands_, stage, stage, 0, 0, nullptr, 0, nullptr, 1, &barrier);
        } else {
            const VkBufferMemoryBarrier barrier{VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                                nullptr,
                                                transfers,
                                                transfers,
                                                VK_QUEUE_FAMILY_IGNORED,
                                                VK_QUEUE_FAMILY_IGNORED,
                                                resource.owner.buffer(),
                                                0,
                                                VK_WHOLE_SIZE};
            vk_.vkCmdPipelineBarrier(commands_, stage, stage, 0, 0, nullptr, 1, &barrier, 0, nullptr);
        }
    }

    void rewrite(Resource& resource) { write(resource, resource.parts[random_() % resource.parts.size()]); }

    void write(const Resource& resource, Part& part) {
        part.source = random_() % ((pattern_.size() * 4 - part.size) / 16) * 16;
        record_barrier(resource, resource.layout, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
        if (VkImage image = resource.owner.image()) {
            VkBufferImageCopy region = part.region;
            region.bufferOffset = part.source;
            vk_.vkCmdCopyBufferToImage(commands_, pattern_buffer_.handle(), image,
                                       VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region);
            record_barrier(resource, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, resource.layout);
        } else {
            const VkBufferCopy region{part.source, part.region.bufferOffset, part.size};
            vk_.vkCmdCopyBuffer(commands_, pattern_buffer_.handle(), resource.owner.buffer(), 1, &region);
        }
    }

    void remove_resource(std::size_t index) {
        std::swap(resources_[index], resources_.back());
        const std::unique_ptr<Resource> resource = std::move(resources_.back());
        resources_.pop_back();
        std::uint64_t size = 0;
        for (const Part& part : resource->parts) size += align_up(part.size, 16);
        Buffer target =
            unwrap_result(allocator_.create_buffer(make_buffer_info(size), {.intent = Intent::readback}));

        record_barrier(*resource, resource->layout, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
        std::uint64_t offset = 0;
        for (const Part& part : resource->parts) {
            VkBufferImageCopy region = part.region;
            const VkBufferCopy bytes{std::exchange(region.bufferOffset, offset), offset, part.size};
            if (VkImage image = resource->owner.image()) {
                vk_.vkCmdCopyImageToBuffer(commands_, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                           target.handle(), 1, &region);
            } else {
                vk_.vkCmdCopyBuffer(commands_, resource->owner.buffer(), target.handle(), 1, &bytes);
            }
            offset += align_up(part.size, 16);
        }
        const VkMemoryBarrier to_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
                                      VK_ACCESS_HOST_READ_BIT};
        vk_.vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                                 &to_host, 0, nullptr, 0, nullptr);
        readbacks_.push_back({queue_.get_recording_frame(), std::move(target), resource->parts});
    }

    const VolkDeviceTable& vk_;
    Allocator allocator_;
    Defragmenter defragmenter_;
    std::mt19937_64 random_{7};
    std::vector<std::uint32_t> pattern_ = std::vector<std::uint32_t>(mib / 4);
    Buffer pattern_buffer_;
    std::vector<std::unique_ptr<Resource>> resources_;
    std::deque<Readback> readbacks_;
    tools::FrameQueue queue_;
    VkCommandBuffer commands_ = VK_NULL_HANDLE;
    ChurnResult result_;
};

}  // namespace

ChurnResult run_churn(const tools::Device& device, const Algorithm& algorithm, std::uint64_t frames) {
    return Churn(device, algorithm).run(frames);
}

}  // namespace ashlar::test
