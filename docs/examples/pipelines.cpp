#include "pipelines.hpp"

#include <span>

namespace example {
namespace {

constexpr std::uint32_t cull_code[] = {
#include <cull.comp.inc>
};
constexpr std::uint32_t reduce_code[] = {
#include <reduce.comp.inc>
};
constexpr std::uint32_t vertex_code[] = {
#include <mesh.vert.inc>
};
constexpr std::uint32_t fragment_code[] = {
#include <mesh.frag.inc>
};

using Code = std::span<const std::uint32_t>;

VkDescriptorSetLayout make_set_layout(const Device& device, ObjectOwner& objects,
                                      std::span<const VkDescriptorType> types) {
    std::vector<VkDescriptorSetLayoutBinding> bindings(types.size());
    for (std::uint32_t index = 0; index < types.size(); ++index)
        bindings[index] = {index, types[index], 1, VK_SHADER_STAGE_ALL};
    return objects.make(device.vk.vkCreateDescriptorSetLayout, device.vk.vkDestroyDescriptorSetLayout,
                        {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                         .bindingCount = static_cast<std::uint32_t>(bindings.size()),
                         .pBindings = bindings.data()});
}

VkRenderPass make_render_pass(const Device& device, ObjectOwner& objects) {
    const auto make_cleared_attachment = [](VkFormat format, VkAttachmentStoreOp store,
                                            VkImageLayout final_layout) {
        return VkAttachmentDescription{.format = format,
                                       .samples = VK_SAMPLE_COUNT_1_BIT,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                       .storeOp = store,
                                       .finalLayout = final_layout};
    };
    const VkAttachmentDescription attachments[] = {
        make_cleared_attachment(colour_format, VK_ATTACHMENT_STORE_OP_STORE,
                                VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL),
        make_cleared_attachment(pyramid_format, VK_ATTACHMENT_STORE_OP_STORE, VK_IMAGE_LAYOUT_GENERAL),
        make_cleared_attachment(depth_format, VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL)};
    const VkAttachmentReference colours[] = {{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL},
                                             {1, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL}};
    const VkAttachmentReference depth{2, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL};
    const VkSubpassDescription subpass{
        .colorAttachmentCount = 2, .pColorAttachments = colours, .pDepthStencilAttachment = &depth};
    constexpr VkAccessFlags any_access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    const VkSubpassDependency dependencies[] = {{VK_SUBPASS_EXTERNAL, 0, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                                 VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, any_access, any_access},
                                                {0, VK_SUBPASS_EXTERNAL, VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                                                 VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, any_access, any_access}};
    return objects.make(device.vk.vkCreateRenderPass, device.vk.vkDestroyRenderPass,
                        {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 3, attachments, 1, &subpass,
                         2, dependencies});
}

VkPipelineShaderStageCreateInfo make_stage(const Device& device, ObjectOwner& objects,
                                           VkShaderStageFlagBits stage, Code code) {
    VkShaderModule shader = objects.make(
        device.vk.vkCreateShaderModule, device.vk.vkDestroyShaderModule,
        {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size_bytes(), code.data()});
    return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, shader, "main"};
}

VkPipeline make_compute(const Device& device, ObjectOwner& objects, VkPipelineLayout layout, Code code) {
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = make_stage(device, objects, VK_SHADER_STAGE_COMPUTE_BIT, code),
        .layout = layout};
    VkPipeline pipeline{};
    check(device.vk.vkCreateComputePipelines(device.device, {}, 1, &info, nullptr, &pipeline),
          "vkCreateComputePipelines");
    return objects.adopt(pipeline, device.vk.vkDestroyPipeline);
}

VkPipeline make_graphics(const Device& device, ObjectOwner& objects, VkPipelineLayout layout,
                         VkRenderPass render_pass) {
    const VkPipelineShaderStageCreateInfo stages[] = {
        make_stage(device, objects, VK_SHADER_STAGE_VERTEX_BIT, vertex_code),
        make_stage(device, objects, VK_SHADER_STAGE_FRAGMENT_BIT, fragment_code)};
    const VkVertexInputBindingDescription binding{0, sizeof(Vertex)};
    const VkVertexInputAttributeDescription attributes[] = {
        {0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, position)},
        {1, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(Vertex, uv)}};
    const VkPipelineVertexInputStateCreateInfo input{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, 1, &binding, 2, attributes};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkViewport viewport{0, 0, image_extent.width, image_extent.height, 0, 1};
    const VkRect2D scissor{{}, image_extent};
    const VkPipelineViewportStateCreateInfo viewports{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineDepthStencilStateCreateInfo depth{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = VK_TRUE,
        .depthWriteEnable = VK_TRUE,
        .depthCompareOp = VK_COMPARE_OP_LESS};
    const VkPipelineColorBlendAttachmentState opaque[] = {{.colorWriteMask = 0xF}, {.colorWriteMask = 0xF}};
    const VkPipelineColorBlendStateCreateInfo blend{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 2,
        .pAttachments = opaque};
    const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            .stageCount = 2,
                                            .pStages = stages,
                                            .pVertexInputState = &input,
                                            .pInputAssemblyState = &assembly,
                                            .pViewportState = &viewports,
                                            .pRasterizationState = &raster,
                                            .pMultisampleState = &samples,
                                            .pDepthStencilState = &depth,
                                            .pColorBlendState = &blend,
                                            .layout = layout,
                                            .renderPass = render_pass};
    VkPipeline pipeline{};
    check(device.vk.vkCreateGraphicsPipelines(device.device, {}, 1, &info, nullptr, &pipeline),
          "vkCreateGraphicsPipelines");
    return objects.adopt(pipeline, device.vk.vkDestroyPipeline);
}

}  // namespace

Pipelines::Pipelines(const Device& device, ObjectOwner& objects)
    : set_layouts{make_set_layout(device, objects, frame_bindings),
                  make_set_layout(device, objects, reduce_bindings)},
      layout(
          objects.make(device.vk.vkCreatePipelineLayout, device.vk.vkDestroyPipelineLayout,
                       {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 2, set_layouts.data()})),
      render_pass(make_render_pass(device, objects)),
      cull(make_compute(device, objects, layout, cull_code)),
      reduce(make_compute(device, objects, layout, reduce_code)),
      draw(make_graphics(device, objects, layout, render_pass)) {}

}  // namespace example
