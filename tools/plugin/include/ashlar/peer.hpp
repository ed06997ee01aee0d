// The interface of a peer: a whole allocator that the ashlar command runs beside Ashlar. Like
// plugin_descriptor.hpp, it does not depend on the library.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <memory>

namespace ashlar::plugin {

/// The intents of a trace, in the same order.
enum class PeerIntent : std::uint8_t { gpu, upload, readback, dynamic, target };

/// The pointers are valid during `create_peer`; `host_callbacks` also while the peer exists.
struct PeerOptions {
    VkInstance instance = VK_NULL_HANDLE;
    VkPhysicalDevice physical_device = VK_NULL_HANDLE;
    VkDevice device = VK_NULL_HANDLE;
    PFN_vkGetInstanceProcAddr get_instance_proc_addr = nullptr;
    PFN_vkGetDeviceProcAddr get_device_proc_addr = nullptr;
    std::uint32_t api_version = VK_API_VERSION_1_0;
    const VkAllocationCallbacks* host_callbacks = nullptr;
    std::uint64_t max_block_size = 0;           ///< 0 selects the default.
    const VkDeviceSize* heap_limits = nullptr;  ///< By heap. `VK_WHOLE_SIZE` means no limit.
    // The features that the device was created with.
    bool memory_budget = false;
    bool memory_priority = false;
    bool buffer_device_address = false;
    bool maintenance4 = false;
};

/// A buffer or an image, bound to its memory.
struct PeerResource {
    void* allocation = nullptr;
    VkBuffer buffer = VK_NULL_HANDLE;
    VkImage image = VK_NULL_HANDLE;

    explicit operator bool() const { return allocation != nullptr; }
};

struct PeerLocation {
    VkDeviceMemory memory = VK_NULL_HANDLE;
    VkDeviceSize offset = 0;
};

class Peer {
public:
    virtual ~Peer() = default;

    virtual VkResult create_buffer(const VkBufferCreateInfo& info, PeerIntent intent,
                                   PeerResource& resource) = 0;
    virtual VkResult create_image(const VkImageCreateInfo& info, PeerIntent intent,
                                  PeerResource& resource) = 0;
    virtual void destroy_resource(const PeerResource& resource) = 0;
    virtual void end_frame() {}

    virtual PeerLocation get_location(const PeerResource& resource) const = 0;
    /// The sum of the live allocations' sizes, with the allocator's rounding.
    virtual std::uint64_t get_allocated_bytes() const = 0;
    /// Defragments fully, without copying or rebinding.
    virtual VkResult defragment(std::uint64_t& /*moved_bytes*/) { return VK_ERROR_FEATURE_NOT_PRESENT; }
};

/// A peer's placement algorithm alone, in one span of integers.
class VirtualBlock {
public:
    virtual ~VirtualBlock() = default;

    /// Returns false if the request does not fit.
    virtual bool allocate(std::uint32_t slot, std::uint64_t size, std::uint64_t alignment) = 0;
    virtual void free(std::uint32_t slot) = 0;
};

struct PeerFactory {
    VkResult (*create_peer)(const PeerOptions& options, std::unique_ptr<Peer>& peer) = nullptr;
    /// Optional. Slots are below `slot_count`. Returns null on failure.
    std::unique_ptr<VirtualBlock> (*create_virtual_block)(std::uint64_t size,
                                                          std::uint32_t slot_count) = nullptr;
    /// `Peer::defragment` is called only with at most this many live allocations.
    std::uint32_t max_defragmented_count = 0;
    /// Whether the peer applies `max_block_size` and `heap_limits`.
    bool has_size_limits = false;
};

}  // namespace ashlar::plugin
