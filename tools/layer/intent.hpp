// Infers a resource's `trace::Intent`. docs/traces.md gives the rules as a table.
#pragma once

#include "trace/trace.hpp"

#include <vulkan/vulkan_core.h>

namespace ashlar::tools::layer {

/// The properties of a create info that determine the intent.
struct ResourceUsage {
    trace::Kind kind = trace::Kind::buffer;
    bool is_attachment = false;
    bool is_transfer_source = false;
    bool is_transfer_destination = false;
    bool is_transfer_only = false;
    bool is_storage = false;
};

ResourceUsage get_resource_usage(const VkBufferCreateInfo& info);
ResourceUsage get_resource_usage(const VkImageCreateInfo& info);

/// The intent of a resource whose memoryTypeBits are `allowed_types`, and that is bound to `chosen_type`.
trace::Intent infer_intent(const ResourceUsage& usage, const VkPhysicalDeviceMemoryProperties& memory,
                           std::uint32_t allowed_types, std::uint32_t chosen_type);

}  // namespace ashlar::tools::layer
