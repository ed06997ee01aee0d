// Pipeline creation. Uses only Vulkan, not Ashlar.
#pragma once

#include "device/check.hpp"
#include "device/device.hpp"
#include "gpu_data.hpp"

#include <functional>

namespace example {

using ashlar::tools::check;
using ashlar::tools::Device;

/// Owns Vulkan objects, and destroys them in reverse order of creation.
class ObjectOwner {
public:
    explicit ObjectOwner(const Device& device) : device_(device.device) {}
    ObjectOwner(const ObjectOwner&) = delete;
    ObjectOwner& operator=(const ObjectOwner&) = delete;
    ~ObjectOwner() {
        for (; !destructors_.empty(); destructors_.pop_back()) destructors_.back()();
    }

    template <class Handle, class Info, class Destroy>
    Handle make(VkResult(VKAPI_PTR* create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                Destroy destroy, const std::type_identity_t<Info>& info) {
        Handle handle{};
        check(create(device_, &info, nullptr, &handle), "creating a Vulkan object");
        return adopt(handle, destroy);
    }

    template <class Handle, class Destroy>
    Handle adopt(Handle handle, Destroy destroy) {
        destructors_.emplace_back([=, this] { destroy(device_, handle, nullptr); });
        return handle;
    }

private:
    VkDevice device_;
    std::vector<std::function<void()>> destructors_;
};

/// Set 0: uniforms, scene, draws, draw count, texture and pyramid.
inline constexpr std::array frame_bindings{
    VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,         VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,         VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER};
/// Set 1: two levels of the pyramid.
inline constexpr std::array reduce_bindings{VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                            VK_DESCRIPTOR_TYPE_STORAGE_IMAGE};

struct Pipelines {
    Pipelines(const Device& device, ObjectOwner& objects);

    std::array<VkDescriptorSetLayout, 2> set_layouts;
    VkPipelineLayout layout;
    /// Draws to the colour target, the pyramid's level 0 and the depth attachment.
    VkRenderPass render_pass;
    VkPipeline cull;
    VkPipeline reduce;
    VkPipeline draw;
};

}  // namespace example
