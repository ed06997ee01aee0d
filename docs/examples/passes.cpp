#include "passes.hpp"

namespace example {
namespace {

constexpr VkClearColorValue far_depth{.float32 = {1e9F}};

}  // namespace

Passes::Passes(const Device& device, const Pipelines& pipelines, const Targets& targets)
    : device_(device),
      vk_(device.vk),
      pipelines_(pipelines),
      objects_(device),
      pyramid_(targets.pyramid),
      output_(targets.output) {
    std::array<VkImageView, pyramid_levels> levels{};
    for (std::uint32_t level = 0; level < pyramid_levels; ++level)
        levels[level] = make_view(pyramid_, pyramid_format, level, 1);

    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, frames_in_flight},
                                          {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 3 * frames_in_flight},
                                          {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 2 * frames_in_flight},
                                          {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 2 * pyramid_levels}};
    set_pool_ = objects_.make(vk_.vkCreateDescriptorPool, vk_.vkDestroyDescriptorPool,
                              {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0,
                               frames_in_flight + pyramid_levels, 4, sizes});
    const VkDescriptorImageInfo whole_pyramid{make_sampler(VK_FILTER_NEAREST, VK_SAMPLER_MIPMAP_MODE_NEAREST),
                                              make_view(pyramid_, pyramid_format), VK_IMAGE_LAYOUT_GENERAL};
    for (VkDescriptorSet& set : frame_sets_) {
        set = make_set(pipelines.set_layouts[0]);
        write_descriptor(set, 5, frame_bindings[5], whole_pyramid);
    }
    for (std::uint32_t level = 0; level < reduce_sets_.size(); ++level) {
        reduce_sets_[level] = make_set(pipelines.set_layouts[1]);
        for (const std::uint32_t binding : {0U, 1U})
            write_descriptor(reduce_sets_[level], binding, reduce_bindings[binding],
                             {{}, levels[level + binding], VK_IMAGE_LAYOUT_GENERAL});
    }
    texture_ = {make_sampler(VK_FILTER_LINEAR, VK_SAMPLER_MIPMAP_MODE_LINEAR),
                {},
                VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
}

// The previous view stays in `objects_`, since a frame in flight may use it. An engine would destroy it when
// that frame completes.
void Passes::use_texture(VkImage texture) { texture_.imageView = make_view(texture, texture_format); }

void Passes::use_transient_targets(const TransientTargets& targets) {
    transient_targets_ = targets;
    const VkImageView attachments[] = {make_view(targets.colour, colour_format),
                                       make_view(pyramid_, pyramid_format, 0, 1),
                                       make_view(targets.depth, depth_format)};
    framebuffer_ =
        objects_.make(vk_.vkCreateFramebuffer, vk_.vkDestroyFramebuffer,
                      {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pipelines_.render_pass, 3,
                       attachments, image_extent.width, image_extent.height, 1});
}

void Passes::begin_frame(VkCommandBuffer commands, std::uint64_t frame, const FrameInputs& inputs) {
    VkDescriptorSet set = frame_sets_[frame % frames_in_flight];
    const VkDescriptorBufferInfo buffers[] = {inputs.uniforms,
                                              {inputs.scene, 0, VK_WHOLE_SIZE},
                                              {inputs.draws, 0, VK_WHOLE_SIZE},
                                              {inputs.draw_count, 0, VK_WHOLE_SIZE}};
    for (std::uint32_t binding = 0; binding < 4; ++binding)
        write_descriptor(set, binding, frame_bindings[binding], {}, buffers[binding]);
    write_descriptor(set, 4, frame_bindings[4], texture_);
    for (const VkPipelineBindPoint point : {VK_PIPELINE_BIND_POINT_COMPUTE, VK_PIPELINE_BIND_POINT_GRAPHICS})
        vk_.vkCmdBindDescriptorSets(commands, point, pipelines_.layout, 0, 1, &set, 0, nullptr);

    if (frame == 1) clear_pyramid(commands);
}

void Passes::record_pass(VkCommandBuffer commands, Pass pass, const FrameInputs& inputs) const {
    if (pass == cull_pass) cull(commands, inputs);
    if (pass == draw_pass) {
        draw(commands, inputs);
        build_pyramid(commands);
    }
    // A blit stands for an effect such as tone mapping.
    if (pass == post_pass) blit_image(commands, transient_targets_.colour, transient_targets_.post);
    if (pass == present_pass) present(commands);
}

void Passes::clear_pyramid(VkCommandBuffer commands) const {
    const VkImageSubresourceRange levels{VK_IMAGE_ASPECT_COLOR_BIT, 0, pyramid_levels, 0, 1};
    transition_image(commands, pyramid_, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    vk_.vkCmdClearColorImage(commands, pyramid_, VK_IMAGE_LAYOUT_GENERAL, &far_depth, 1, &levels);
}

void Passes::cull(VkCommandBuffer commands, const FrameInputs& inputs) const {
    vk_.vkCmdFillBuffer(commands, inputs.draw_count, 0, sizeof(std::uint32_t), 0);
    record_full_barrier(commands);
    vk_.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines_.cull);
    vk_.vkCmdDispatch(commands, (inputs.object_count + 63) / 64, 1, 1);
    record_full_barrier(commands);
}

void Passes::draw(VkCommandBuffer commands, const FrameInputs& inputs) const {
    const VkClearValue clears[] = {
        {.color = {.float32 = {0.35F, 0.55F, 0.85F, 1}}}, {.color = far_depth}, {.depthStencil = {1}}};
    const VkRenderPassBeginInfo begin{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                      nullptr,
                                      pipelines_.render_pass,
                                      framebuffer_,
                                      {{}, image_extent},
                                      3,
                                      clears};
    const VkDeviceSize start = 0;
    vk_.vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vk_.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipelines_.draw);
    vk_.vkCmdBindVertexBuffers(commands, 0, 1, &inputs.meshes, &start);
    vk_.vkCmdBindIndexBuffer(commands, inputs.meshes, start, VK_INDEX_TYPE_UINT32);
    vk_.vkCmdDrawIndexedIndirectCount(commands, inputs.draws, 0, inputs.draw_count, 0, inputs.object_count,
                                      sizeof(VkDrawIndexedIndirectCommand));
    vk_.vkCmdEndRenderPass(commands);
}

void Passes::build_pyramid(VkCommandBuffer commands) const {
    vk_.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines_.reduce);
    for (std::uint32_t level = 1; level < pyramid_levels; ++level) {
        record_full_barrier(commands);
        vk_.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines_.layout, 1, 1,
                                    &reduce_sets_[level - 1], 0, nullptr);
        vk_.vkCmdDispatch(commands, ((image_extent.width >> level) + 7) / 8,
                          ((image_extent.height >> level) + 7) / 8, 1);
    }
}

void Passes::present(VkCommandBuffer commands) const {
    transition_image(commands, transient_targets_.post, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                     VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    transition_image(commands, output_, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    blit_image(commands, transient_targets_.post, output_);
    transition_image(commands, output_, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                     VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
}

void Passes::blit_image(VkCommandBuffer commands, VkImage source, VkImage destination) const {
    constexpr VkImageSubresourceLayers level{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    constexpr VkOffset3D end{image_extent.width, image_extent.height, 1};
    const VkImageBlit region{level, {{}, end}, level, {{}, end}};
    vk_.vkCmdBlitImage(commands, source, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, destination,
                       VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region, VK_FILTER_NEAREST);
}

/// Between two transfers.
void Passes::transition_image(VkCommandBuffer commands, VkImage image, VkImageLayout old_layout,
                              VkImageLayout new_layout) const {
    const VkImageMemoryBarrier barrier{
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
        .oldLayout = old_layout,
        .newLayout = new_layout,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0, 1}};
    vk_.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0,
                             nullptr, 0, nullptr, 1, &barrier);
}

/// A full memory barrier: conservative, to keep the example short.
void Passes::record_full_barrier(VkCommandBuffer commands) const {
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                  VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vk_.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                             0, 1, &barrier, 0, nullptr, 0, nullptr);
}

VkImageView Passes::make_view(VkImage image, VkFormat format, std::uint32_t level, std::uint32_t levels) {
    const VkImageAspectFlags aspect =
        format == depth_format ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    return objects_.make(vk_.vkCreateImageView, vk_.vkDestroyImageView,
                         {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                          .image = image,
                          .viewType = VK_IMAGE_VIEW_TYPE_2D,
                          .format = format,
                          .subresourceRange = {aspect, level, levels, 0, 1}});
}

VkSampler Passes::make_sampler(VkFilter filter, VkSamplerMipmapMode mipmap_mode) {
    return objects_.make(vk_.vkCreateSampler, vk_.vkDestroySampler,
                         {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                          .magFilter = filter,
                          .minFilter = filter,
                          .mipmapMode = mipmap_mode,
                          .maxLod = VK_LOD_CLAMP_NONE});
}

VkDescriptorSet Passes::make_set(VkDescriptorSetLayout layout) {
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, set_pool_,
                                           1, &layout};
    VkDescriptorSet set{};
    check(vk_.vkAllocateDescriptorSets(device_.device, &info, &set), "vkAllocateDescriptorSets");
    return set;
}

void Passes::write_descriptor(VkDescriptorSet set, std::uint32_t binding, VkDescriptorType type,
                              const VkDescriptorImageInfo& image,
                              const VkDescriptorBufferInfo& buffer) const {
    const VkWriteDescriptorSet write{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, binding, 0, 1, type, &image, &buffer};
    vk_.vkUpdateDescriptorSets(device_.device, 1, &write, 0, nullptr);
}

}  // namespace example
