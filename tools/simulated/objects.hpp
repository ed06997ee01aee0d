// The simulated driver's records of Vulkan objects.
#pragma once

#include "simulated/formats.hpp"
#include "simulated/memory_rules.hpp"
#include "simulated/newer_vulkan.hpp"
#include "simulated/options.hpp"
#include "simulated/system.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <vector>

namespace ashlar::tools::simulated {

class Driver;
class Execution;

/// A non-dispatchable handle is a number that is never reused, so a stale handle is always detected.
using Id = std::uint64_t;

template <class Handle>
Id to_id(Handle handle) {
    return std::bit_cast<Id>(handle);
}

struct Object {
    std::string name;
    /// `pfnFree` and `pUserData` of the creation's allocation callbacks; null if there were none.
    std::pair<PFN_vkFreeFunction, void*> callbacks{};
    std::uint64_t last_submission = 0;  ///< The serial number of the last submission that uses it.
};

struct Memory : Object, MemoryState {
    Memory(const MemoryInfo& allocated, VkDeviceSize map_alignment)
        : MemoryState{allocated},
          device_view(info.size, map_alignment),
          host_cache(info.size, map_alignment) {}

    LazyBytes& get_host_view() {
        return has_property(VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) ? device_view : host_cache;
    }

    LazyBytes device_view;
    LazyBytes host_cache;
    VkDeviceSize committed = 0;
    VkDeviceAddress address = 0;
    int active_call_count = 0;
    int active_exclusive_call_count = 0;
};

/// The unit of binding: a whole resource, or a plane of a disjoint image.
struct Part {
    ResourceRequirements requirements;
    BoundRange bound;
    BoundRangeSet::Entry range_entry;  ///< Valid while `bound.memory` lives.
};

struct Resource : Object {
    std::vector<Part> parts;
    VkExternalMemoryHandleTypeFlags external_types = 0;
    bool linear = true;
    bool sparse = false;
    bool disjoint = false;
    bool is_protected = false;
    bool needs_device_address = false;
    bool needs_capture_replay = false;
    bool needs_zeroed_memory = false;
};

struct Buffer : Resource {
    VkDeviceSize size = 0;
    std::uint64_t usage = 0;
    std::map<VkDeviceSize, BoundRange> pages;  ///< Of a sparse buffer, by page number.
};

/// The tightly packed blocks of one plane, level and layer.
struct Subresource {
    VkDeviceSize offset = 0;  ///< In its part.
    VkDeviceSize size = 0;
    /// Models opaque tiling: the bytes of an optimal image are rotated by this offset, so a raw copy corrupts
    /// them.
    VkDeviceSize rotation = 0;
    VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
};

constexpr std::uint32_t divide_round_up(std::uint32_t value, std::uint32_t divisor) {
    return value / divisor + (value % divisor != 0);
}

struct Image : Resource {
    /// In texels.
    VkExtent3D get_extent(std::size_t plane, std::uint32_t level) const {
        const auto scale_dimension = [&](std::uint32_t full, std::uint32_t subsampling) {
            return std::max(divide_round_up(full, subsampling) >> level, 1U);
        };
        return {scale_dimension(info.extent.width, planes[plane].subsampling),
                scale_dimension(info.extent.height, planes[plane].subsampling),
                scale_dimension(info.extent.depth, 1)};
    }
    VkDeviceSize get_block_bytes(std::size_t plane) const {
        return VkDeviceSize{planes[plane].block_bytes} * info.samples;
    }
    VkDeviceSize get_row_pitch(std::size_t plane, std::uint32_t level) const {
        return get_block_bytes(plane) *
               divide_round_up(get_extent(plane, level).width, planes[plane].block_extent);
    }
    VkDeviceSize get_depth_pitch(std::size_t plane, std::uint32_t level) const {
        return get_row_pitch(plane, level) *
               divide_round_up(get_extent(plane, level).height, planes[plane].block_extent);
    }
    Subresource& get_subresource(std::size_t plane, std::uint32_t level, std::uint32_t layer) {
        return subresources[(plane * info.mipLevels + level) * info.arrayLayers + layer];
    }
    /// The plane with exactly this aspect, or `planes.size()`.
    std::size_t find_plane(VkImageAspectFlags aspect) const {
        return static_cast<std::size_t>(std::ranges::find(planes, aspect, &Plane::aspect) - planes.begin());
    }
    /// Such an image shares its contents and layouts with the images that alias it.
    bool is_aliasable() const { return (info.flags & VK_IMAGE_CREATE_ALIAS_BIT) != 0; }

    /// Whether each of `aspects` has all of `usage`.
    bool has_usage(VkImageAspectFlags aspects, VkImageUsageFlags usage) const {
        const auto allows_usage = [&](VkImageAspectFlags selected, VkImageUsageFlags flags) {
            return selected == 0 || (flags & usage) == usage;
        };
        constexpr VkImageAspectFlags stencil = VK_IMAGE_ASPECT_STENCIL_BIT;
        return allows_usage(aspects & stencil, stencil_usage) && allows_usage(aspects & ~stencil, info.usage);
    }

    /// Without its pointers. Extended flags have replaced `flags` and `usage`.
    VkImageCreateInfo info{.samples = VK_SAMPLE_COUNT_1_BIT};
    VkImageUsageFlags stencil_usage = 0;
    std::vector<Plane> planes;
    std::vector<Subresource> subresources;
};

struct Command {
    const char* function;
    std::vector<Id> resources;
    std::function<void(Execution&)> run;
};

struct CommandBuffer {
    enum class State { freed, initial, recording, executable, invalid };

    Driver& driver;
    State state = State::freed;
    VkCommandPool pool = VK_NULL_HANDLE;
    VkCommandBufferUsageFlags usage = 0;
    std::uint64_t last_submission = 0;
    std::vector<Command> commands;
};

struct CommandPool : Object {
    VkCommandPoolCreateFlags flags = 0;
    std::uint32_t queue_family = 0;
    std::set<CommandBuffer*> buffers;
};

struct Fence : Object {
    bool is_signal_scheduled = false;  ///< It is signalled, or will be once `last_submission` has run.
};

struct Submission {
    std::vector<std::vector<Command>> command_buffers;
};

}  // namespace ashlar::tools::simulated
