// Additional resources in an allocation: aliases, and resources that the caller creates and binds.
#include "fuzz/api/fuzz_driver.hpp"

#include <algorithm>

namespace ashlar::test {

VkImageCreateInfo FuzzDriver::choose_small_image() {
    VkImageCreateInfo info = choose_image();
    info.extent = {1 + info.extent.width % 24, 1 + info.extent.height % 24, 1};
    return info;
}

bool FuzzDriver::has_alias(const AllocationView& parent) const {
    return std::ranges::count(aliases_, parent, &TrackedAlias::parent) != 0;
}

// Images lie at offset 0 and so overlap each buffer: the simulated device rejects resources of different
// tilings that share a page without overlapping.
void FuzzDriver::create_alias() {
    const TrackedAllocation* item = choose_item();
    if (!item) return;
    TrackedAlias alias{.parent = item->view, .memory = item->memory, .parent_offset = item->offset};
    const auto store_alias = [&](auto result, auto& destination) {
        destination = std::move(*result);
        if (!check_success(result.error())) return;
        ++counters.aliases;
        aliases_.push_back(std::move(alias));
    };
    if (input_.choose_one_in(3))
        return store_alias(allocator_.create_image_alias(item->view, choose_small_image()), alias.image);
    const VkBufferCreateInfo info = choose_buffer(input_.choose_size(12));
    store_alias(allocator_.create_buffer_alias(item->view, info, 32 * input_.choose_below(4)), alias.buffer);
}

void FuzzDriver::destroy_alias() {
    if (aliases_.empty()) return;
    std::swap(aliases_[input_.choose_below(aliases_.size())], aliases_.back());
    aliases_.pop_back();
}

void FuzzDriver::bind_resource() {
    TrackedAllocation* item = choose_item();
    if (!item || item->vma) return;
    const VolkDeviceTable& vk = environment_.device->vk;
    VkDevice device = environment_.device->device;
    if (input_.choose_one_in(3)) {
        const VkImageCreateInfo info = choose_small_image();
        VkImage image = VK_NULL_HANDLE;
        if (!check_success(vk.vkCreateImage(device, &info, nullptr, &image))) return;
        // Without its create info, an image must have the tiling of an allocation for images.
        const bool has_same_tiling = item->image && item->image_info.tiling == info.tiling;
        const Status status = (!item->image || has_same_tiling) && input_.choose_one_in(2)
                                  ? allocator_.bind_image(item->view, image)
                                  : allocator_.bind_image(item->view, image, info);
        if (!check_success(status.error())) return vk.vkDestroyImage(device, image, nullptr);
        item->bound_images.push_back(image);
    } else {
        const VkBufferCreateInfo info = choose_buffer(input_.choose_size(12));
        VkBuffer buffer = VK_NULL_HANDLE;
        if (!check_success(vk.vkCreateBuffer(device, &info, nullptr, &buffer))) return;
        if (!check_success(allocator_.bind_buffer(item->view, buffer).error()))
            return vk.vkDestroyBuffer(device, buffer, nullptr);
        item->bound_buffers.push_back(buffer);
    }
    ++counters.bindings;
    if (!input_.choose_one_in(4)) return;
    input_.choose_one_in(2) ? defragment() : compact();
    allocator_.trim();
}

void FuzzDriver::unbind_resource() {
    const auto item = std::ranges::find_if(items_, [](const TrackedAllocation& candidate) {
        return !candidate.bound_buffers.empty() || !candidate.bound_images.empty();
    });
    if (item == items_.end()) return;
    const VolkDeviceTable& vk = environment_.device->vk;
    if (item->bound_images.empty()) {
        vk.vkDestroyBuffer(environment_.device->device, item->bound_buffers.back(), nullptr);
        item->bound_buffers.pop_back();
    } else {
        vk.vkDestroyImage(environment_.device->device, item->bound_images.back(), nullptr);
        item->bound_images.pop_back();
    }
    require_invariant(check_success(allocator_.unbind(item->view).error()), "each binding can be removed");
}

/// Called before a free or a move, neither of which requires `unbind`.
void FuzzDriver::destroy_bound_resources(TrackedAllocation& item) {
    const VolkDeviceTable& vk = environment_.device->vk;
    for (VkBuffer buffer : std::exchange(item.bound_buffers, {}))
        vk.vkDestroyBuffer(environment_.device->device, buffer, nullptr);
    for (VkImage image : std::exchange(item.bound_images, {}))
        vk.vkDestroyImage(environment_.device->device, image, nullptr);
}

void FuzzDriver::check_aliases() const {
    const tools::SimulatedDevice& device = *environment_.simulated;
    for (const TrackedAlias& alias : aliases_) {
        const tools::BoundRange bound = alias.buffer ? device.bound_range(alias.buffer.handle())
                                                     : device.bound_range(alias.image.handle());
        require_invariant(
            alias.parent.memory() == alias.memory && alias.parent.offset() == alias.parent_offset,
            "the parent of an alias stays at its offset");
        require_invariant(bound.memory == alias.memory && bound.offset >= alias.parent_offset &&
                              bound.end() <= alias.parent_offset + alias.parent.size() &&
                              bound.end() <= device.memory_info(bound.memory).size,
                          "an alias lies in its parent, whose memory is live");
    }
}

}  // namespace ashlar::test
