// The options, hooks and query results of a simulated device.
#pragma once

#include "device/device.hpp"

#include <ashlar/bits.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace ashlar::tools {

struct SimulatedOptions {
    std::uint32_t api_version = VK_API_VERSION_1_3;
    /// Vulkan 1.0 turns off maintenance4, maintenance5 and protected_memory. timeline_semaphore is always
    /// off.
    EnabledFeatures features = {.dedicated_allocation = true,
                                .memory_budget = true,
                                .memory_priority = true,
                                .buffer_device_address = true,
                                .maintenance4 = true,
                                .sparse_binding = true,
                                .sparse_residency_buffer = true,
                                .external_memory_fd = true,
                                .debug_utils = true,
                                .tooling_info = true};
    bool report_renderdoc = false;
    /// Whether a request above maxMemoryAllocationSize succeeds if it fits in its heap, as on some drivers.
    bool accept_oversized_allocations = false;
    VkDeviceSize max_buffer_size = UINT64_MAX;

    VkDeviceSize buffer_alignment = 64;
    VkDeviceSize descriptor_buffer_alignment = 256;  ///< For uniform, storage and texel buffers.
    /// An image is aligned to a sixteenth of its size, rounded down to a power of two, within these bounds.
    /// Its size is a multiple of the lower one.
    VkDeviceSize min_image_alignment = kib;
    VkDeviceSize max_image_alignment = 64 * kib;
    VkDeviceSize sparse_page_size = 64 * kib;  ///< Raised to bufferImageGranularity.
    /// A discrete GPU prefers dedicated memory for attachments of at least this size.
    VkDeviceSize large_attachment_size = 4 * mib;

    /// By default, `api_version`.
    std::optional<std::uint32_t> instance_api_version;
    /// Adds queue family 1, which has only transfers, with this minImageTransferGranularity.
    std::optional<VkExtent3D> transfer_queue_granularity;
    bool maintenance9 = false;
    bool separate_depth_stencil_layouts = false;
    bool capture_replay = false;  ///< Of buffer device addresses and descriptor buffers.
    VkDeviceSize host_pointer_alignment = 4 * kib;
    VkDeviceSize descriptor_heap_alignment = 4 * kib;
};

/// The resource whose requirements are computed. Exactly one pointer is non-null.
struct ResourceQuery {
    const VkBufferCreateInfo* buffer = nullptr;
    const VkImageCreateInfo* image = nullptr;
    std::uint32_t plane = 0;  ///< Of a disjoint image.
};

struct ResourceRequirements {
    VkDeviceSize size = 0;
    VkDeviceSize alignment = 1;
    std::uint32_t type_bits = 0;
    bool prefers_dedicated = false;
    bool requires_dedicated = false;
};

/// By default the heap's size and its committed bytes.
struct HeapBudget {
    VkDeviceSize budget = 0;
    VkDeviceSize usage = 0;
};

struct DriverCall {
    std::string_view function;  ///< The core name, such as "vkAllocateMemory".
    /// Set when the call allocates or uses memory.
    std::optional<std::uint32_t> memory_type;
    std::optional<std::uint32_t> heap;
    VkDeviceSize size = 0;  ///< Of that memory object, or of the resource being created.
};

using RequirementsHook = std::function<void(const ResourceQuery&, ResourceRequirements&)>;
using BudgetHook = std::function<void(std::uint32_t heap, HeapBudget&)>;
using CallPredicate = std::function<bool(const DriverCall&)>;
using CallHook = std::function<void(const DriverCall&)>;

struct LiveObjects {
    std::size_t memory = 0;
    std::size_t buffers = 0;
    std::size_t images = 0;
    std::size_t mappings = 0;

    bool operator==(const LiveObjects&) const = default;
};

struct MemoryInfo {
    VkDeviceMemory handle = VK_NULL_HANDLE;
    std::uint32_t type = 0;
    std::uint32_t heap = 0;
    VkMemoryPropertyFlags properties = 0;
    VkDeviceSize size = 0;
    float priority = 0.5F;
    VkMemoryAllocateFlags flags = 0;
    VkBuffer dedicated_buffer = VK_NULL_HANDLE;
    VkImage dedicated_image = VK_NULL_HANDLE;
    VkExternalMemoryHandleTypeFlags export_types = 0;
    bool mapped = false;
    VkExternalMemoryHandleTypeFlags import_type = 0;

    bool dedicated() const { return dedicated_buffer != VK_NULL_HANDLE || dedicated_image != VK_NULL_HANDLE; }
};

struct BoundRange {
    VkDeviceMemory memory = VK_NULL_HANDLE;  ///< Null until the resource is bound.
    VkDeviceSize offset = 0;
    VkDeviceSize size = 0;

    VkDeviceSize end() const { return offset + size; }
};

}  // namespace ashlar::tools
