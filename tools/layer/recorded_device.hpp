#pragma once

#include "layer/intent.hpp"
#include "layer/next_layer.hpp"
#include "layer/recording.hpp"

#include <unordered_map>
#include <vector>

namespace ashlar::tools::layer {

/// Tracks one device's resources, and reports their binds and destructions to the process's `Recording`.
/// Thread-safe. Report a destruction before forwarding it: the driver may reuse the handle on another thread
/// immediately.
class RecordedDevice {
public:
    RecordedDevice(const NextDevice& next, const VkPhysicalDeviceMemoryProperties& memory)
        : next_(next), memory_(memory) {}
    /// Records a free for each resource that is still bound.
    ~RecordedDevice();

    const NextDevice& get_next() const { return next_; }

    void on_allocate(VkDeviceMemory memory, std::uint32_t type);
    void on_free(VkDeviceMemory memory);
    void on_create(VkBuffer buffer, const VkBufferCreateInfo& info);
    void on_create(VkImage image, const VkImageCreateInfo& info);
    void on_bind(const VkBindBufferMemoryInfo& bind);
    void on_bind(const VkBindImageMemoryInfo& bind);
    void on_destroy_buffer(VkBuffer buffer);
    void on_destroy_image(VkImage image);

private:
    struct Resource {
        ResourceUsage usage;
        bool is_disjoint = false;
        /// One for each bind: a disjoint image has one for each plane.
        std::vector<Recording::AllocationId> allocation_ids;
    };

    void record_allocation(Resource& resource, const VkMemoryRequirements& requirements,
                           VkDeviceMemory memory);
    static void record_frees(const Resource& resource);

    const NextDevice& next_;
    VkPhysicalDeviceMemoryProperties memory_;

    std::unordered_map<VkDeviceMemory, std::uint32_t> memory_types_;
    std::unordered_map<VkBuffer, Resource> buffers_;
    std::unordered_map<VkImage, Resource> images_;
};

}  // namespace ashlar::tools::layer
