#include "scenarios/sum_pass.hpp"

#include "device/allocator_options.hpp"
#include "support/unwrap.hpp"

#include <format>

namespace ashlar::bench {
namespace {

constexpr std::uint32_t shader_code[] = {
#include <sum.comp.inc>
};
constexpr std::uint64_t workgroup_bytes = 64 * kib;
using Sums = std::array<std::uint32_t, SumPass::max_range_count>;
using PushConstants = std::array<VkDeviceAddress, 2>;

}  // namespace

SumPass::SumPass(const Device& device)
    : device_(device), allocator_(unwrap_result(Allocator::create(make_allocator_options(device)))) {
    const VkBufferCreateInfo buffer_info{
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = sizeof(Sums),
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    sums_ = unwrap_result(allocator_.create_buffer(buffer_info));
    host_sums_ = unwrap_result(allocator_.create_buffer(buffer_info, {.intent = Intent::readback}));

    const VolkDeviceTable& vk = device.vk;
    const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(PushConstants)};
    const VkPipelineLayoutCreateInfo layout_info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                 .pushConstantRangeCount = 1,
                                                 .pPushConstantRanges = &constants};
    check(vk.vkCreatePipelineLayout(device.device, &layout_info, nullptr, &layout_),
          "vkCreatePipelineLayout");
    const VkShaderModuleCreateInfo shader_info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                               .codeSize = sizeof shader_code,
                                               .pCode = shader_code};
    VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                     .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                               .pName = "main"},
                                     .layout = layout_};
    check(vk.vkCreateShaderModule(device.device, &shader_info, nullptr, &info.stage.module),
          "vkCreateShaderModule");
    const VkResult result =
        vk.vkCreateComputePipelines(device.device, nullptr, 1, &info, nullptr, &pipeline_);
    vk.vkDestroyShaderModule(device.device, info.stage.module, nullptr);
    check(result, "vkCreateComputePipelines");
}

SumPass::~SumPass() {
    device_.vk.vkDestroyPipeline(device_.device, pipeline_, nullptr);
    device_.vk.vkDestroyPipelineLayout(device_.device, layout_, nullptr);
}

void SumPass::record_barrier(VkCommandBuffer commands) const {
    const VkMemoryBarrier barrier{
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    device_.vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                    VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                                    &barrier, 0, nullptr, 0, nullptr);
}

double SumPass::run(FrameQueue& queue, std::span<const Range> ranges) {
    const VolkDeviceTable& vk = device_.vk;
    record_barrier(queue.begin());
    vk.vkCmdFillBuffer(queue.begin(), sums_.handle(), 0, VK_WHOLE_SIZE, 0);
    record_barrier(queue.begin());
    const double gpu_us = measure_gpu_us(device_, queue, [&](VkCommandBuffer commands) {
        vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
        PushConstants constants{0, unwrap_result(sums_.device_address())};
        for (const Range& range : ranges) {
            constants[0] = range.address;
            vk.vkCmdPushConstants(commands, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants,
                                  constants.data());
            vk.vkCmdDispatch(commands, range_bytes / workgroup_bytes, 1, 1);
            constants[1] += sizeof(std::uint32_t);
        }
    });

    const VkBufferCopy region{.size = sizeof(Sums)};
    record_barrier(queue.begin());
    vk.vkCmdCopyBuffer(queue.begin(), sums_.handle(), host_sums_.handle(), 1, &region);
    record_barrier(queue.begin());
    queue.submit();
    queue.wait_idle();
    Sums sums{};
    unwrap_result(host_sums_.read(sums.data(), sizeof sums));
    for (std::size_t index = 0; index < ranges.size(); ++index) {
        if (sums.at(index) != ranges[index].expected_sum)
            throw std::runtime_error(std::format("the shader's sum of range {} is {}, and {} is expected",
                                                 index, sums[index], ranges[index].expected_sum));
    }
    return gpu_us;
}

}  // namespace ashlar::bench
