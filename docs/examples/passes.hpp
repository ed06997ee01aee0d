// Render and compute passes. Uses only Vulkan, not Ashlar.
#pragma once

#include "pipelines.hpp"

namespace example {

enum Pass : std::uint8_t { cull_pass, draw_pass, post_pass, present_pass };

/// The images that last across frames.
struct Targets {
    VkImage pyramid;
    VkImage output;  ///< Stands for a swapchain image.
};

/// The images that are used within one frame.
struct TransientTargets {
    VkImage colour;
    VkImage depth;
    VkImage post;
};

struct FrameInputs {
    VkDescriptorBufferInfo uniforms;
    VkBuffer scene;
    VkBuffer draws;
    VkBuffer draw_count;
    /// All vertices and indices.
    VkBuffer meshes;
    std::uint32_t object_count;
};

/// Each frame culls against the previous frame's depth pyramid, draws the visible objects, builds the next
/// pyramid, and post-processes the colour target.
class Passes {
public:
    Passes(const Device& device, const Pipelines& pipelines, const Targets& targets);

    /// These two apply to frames that are recorded after the call.
    void use_texture(VkImage texture);
    void use_transient_targets(const TransientTargets& targets);

    void begin_frame(VkCommandBuffer commands, std::uint64_t frame, const FrameInputs& inputs);
    /// `present_pass` leaves the output in the TRANSFER_SRC_OPTIMAL layout.
    void record_pass(VkCommandBuffer commands, Pass pass, const FrameInputs& inputs) const;

private:
    VkImageView make_view(VkImage image, VkFormat format, std::uint32_t level = 0,
                          std::uint32_t levels = VK_REMAINING_MIP_LEVELS);
    VkSampler make_sampler(VkFilter filter, VkSamplerMipmapMode mipmap_mode);
    VkDescriptorSet make_set(VkDescriptorSetLayout layout);
    void write_descriptor(VkDescriptorSet set, std::uint32_t binding, VkDescriptorType type,
                          const VkDescriptorImageInfo& image,
                          const VkDescriptorBufferInfo& buffer = {}) const;

    void clear_pyramid(VkCommandBuffer commands) const;
    void cull(VkCommandBuffer commands, const FrameInputs& inputs) const;
    void draw(VkCommandBuffer commands, const FrameInputs& inputs) const;
    void build_pyramid(VkCommandBuffer commands) const;
    void present(VkCommandBuffer commands) const;
    void blit_image(VkCommandBuffer commands, VkImage source, VkImage destination) const;
    void transition_image(VkCommandBuffer commands, VkImage image, VkImageLayout old_layout,
                          VkImageLayout new_layout) const;
    void record_full_barrier(VkCommandBuffer commands) const;

    const Device& device_;
    const VolkDeviceTable& vk_;
    const Pipelines& pipelines_;
    ObjectOwner objects_;
    VkImage pyramid_;
    VkImage output_;
    TransientTargets transient_targets_{};
    VkFramebuffer framebuffer_{};
    VkDescriptorPool set_pool_{};
    VkDescriptorImageInfo texture_{};
    std::array<VkDescriptorSet, frames_in_flight> frame_sets_{};
    std::array<VkDescriptorSet, pyramid_levels - 1> reduce_sets_{};
};

}  // namespace example
