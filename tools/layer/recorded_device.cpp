#include "layer/recorded_device.hpp"

#include "layer/layer_mutex.hpp"

namespace ashlar::tools::layer {

// NOLINTNEXTLINE(bugprone-exception-escape): `Writer` throws only for use events, and these are frees
RecordedDevice::~RecordedDevice() {
    const std::scoped_lock lock(get_layer_mutex());
    for (const auto& [buffer, resource] : buffers_) record_frees(resource);
    for (const auto& [image, resource] : images_) record_frees(resource);
}

void RecordedDevice::on_allocate(VkDeviceMemory memory, std::uint32_t type) {
    const std::scoped_lock lock(get_layer_mutex());
    memory_types_[memory] = type;
}

void RecordedDevice::on_free(VkDeviceMemory memory) {
    const std::scoped_lock lock(get_layer_mutex());
    memory_types_.erase(memory);
}

void RecordedDevice::on_create(VkBuffer buffer, const VkBufferCreateInfo& info) {
    const std::scoped_lock lock(get_layer_mutex());
    buffers_[buffer] = {get_resource_usage(info)};
}

void RecordedDevice::on_create(VkImage image, const VkImageCreateInfo& info) {
    const std::scoped_lock lock(get_layer_mutex());
    images_[image] = {get_resource_usage(info), (info.flags & VK_IMAGE_CREATE_DISJOINT_BIT) != 0};
}

void RecordedDevice::on_bind(const VkBindBufferMemoryInfo& bind) {
    const VkMemoryRequirements requirements = next_.get_requirements(bind);
    const std::scoped_lock lock(get_layer_mutex());
    record_allocation(buffers_[bind.buffer], requirements, bind.memory);
}

void RecordedDevice::on_bind(const VkBindImageMemoryInfo& bind) {
    if (!bind.memory) return;  // Swapchain images have no memory object.
    const std::scoped_lock lock(get_layer_mutex());
    Resource& image = images_[bind.image];
    record_allocation(image, next_.get_requirements(bind, image.is_disjoint), bind.memory);
}

void RecordedDevice::on_destroy_buffer(VkBuffer buffer) {
    const std::scoped_lock lock(get_layer_mutex());
    if (const auto node = buffers_.extract(buffer)) record_frees(node.mapped());
}

void RecordedDevice::on_destroy_image(VkImage image) {
    const std::scoped_lock lock(get_layer_mutex());
    if (const auto node = images_.extract(image)) record_frees(node.mapped());
}

void RecordedDevice::record_allocation(Resource& resource, const VkMemoryRequirements& requirements,
                                       VkDeviceMemory memory) {
    // Some programs create buffers of size 0, which Vulkan and the trace format forbid.
    if (requirements.size == 0) return;
    const trace::Intent intent =
        infer_intent(resource.usage, memory_, requirements.memoryTypeBits, memory_types_[memory]);
    resource.allocation_ids.push_back(
        Recording::get_singleton().allocate({.kind = resource.usage.kind,
                                             .intent = intent,
                                             .size = requirements.size,
                                             .alignment = requirements.alignment}));
}

void RecordedDevice::record_frees(const Resource& resource) {
    for (const auto id : resource.allocation_ids) Recording::get_singleton().free(id);
}

}  // namespace ashlar::tools::layer
