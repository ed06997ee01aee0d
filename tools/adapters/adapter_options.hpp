// An adapter exposes one allocator through the calls that a trace makes. These types are common to all
// adapters.
#pragma once

#include "device/zero_cost_device.hpp"
#include "replay/resource.hpp"
#include "support/unwrap.hpp"
#include "support/waste_accumulator.hpp"

#include <ashlar/options.hpp>
#include <ashlar/peer.hpp>

namespace ashlar::tools {

enum class PoolKind : std::uint8_t { none, general, buddy, ring };
/// `memoryTypeBits` with every memory type of the zero-cost device.
inline constexpr std::uint32_t all_memory_types = 0b11111;
/// The zero-cost device's device-local memory type, which all pools use.
inline constexpr std::uint32_t pool_memory_type = 1;
/// The size of the single block of a `PoolKind::ring` pool.
inline constexpr std::uint64_t ring_bytes = 64 << 20;

/// The settings that differ from an allocator's defaults.
struct AdapterOptions {
    const VkAllocationCallbacks* host_callbacks = nullptr;
    /// Resources are created so that defragmentation may move them.
    bool movable = false;
    /// All requests go to one custom pool of this kind.
    PoolKind pool = PoolKind::none;
    /// `Policy::max_block_size`, or VMA's `preferredLargeHeapBlockSize`. 0 selects the default.
    std::uint64_t block_size = 0;
    // Only `AshlarAdapter` reads these.
    Algorithm algorithm = Policy{}.algorithm;
    Dedicated dedicated = Dedicated::automatic;
    ashlar::TimeSource time_source;
    Search search = Search::quick;
    Policy policy;  ///< For the settings that have no member here.
    // `VmaAdapter` does not read these.
    std::optional<std::uint64_t> device_heap_limit;  ///< Applies to each device-local heap.
    const plugin::PeerFactory* peer = nullptr;       ///< The allocator of a `PeerAdapter`.
    /// `VirtualAdapter` creates resources that any driver accepts, not those of a zero-cost device.
    bool has_plain_resources = false;

    std::optional<std::uint64_t> get_heap_limit(const Device& device, std::uint32_t heap) const {
        return device.memory.memoryHeaps[heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT ? device_heap_limit
                                                                                       : std::nullopt;
    }
};

struct MemoryLocation {
    VkDeviceMemory memory = VK_NULL_HANDLE;
    std::uint64_t offset = 0;
};

/// Byte counts observed outside the allocator, from its driver calls and the trace.
struct BlockTotals {
    std::uint64_t committed_bytes = 0;
    std::uint64_t live_bytes = 0;
    std::uint64_t used_block_bytes = 0;  ///< The total size of the blocks that contain an allocation.

    /// `allocated_bytes` is the allocator's own sum of the live allocations' sizes.
    MemorySample to_sample(std::uint64_t allocated_bytes) const {
        const std::uint64_t occupied_bytes =
            std::min(std::max(allocated_bytes, live_bytes), used_block_bytes);
        return {.committed = committed_bytes,
                .live = live_bytes,
                .rounding = occupied_bytes - live_bytes,
                .holes = used_block_bytes - occupied_bytes,
                .empty_blocks = committed_bytes - used_block_bytes};
    }
};

/// Runs defragmentation passes without limits until none is left, and returns the bytes moved.
template <class Adapter>
std::uint64_t defragment_fully(Adapter& adapter) {
    typename Adapter::Compaction compaction(adapter, UINT32_MAX);
    do compaction.begin_pass();
    while (compaction.end_pass());
    return compaction.finish();
}

/// Calls `create` with the create info of the event's buffer or image, for a zero-cost device.
template <class Create>
auto with_create_info(const trace::Event& event, Create create) {
    if (event.kind == trace::Kind::buffer)
        return create(ZeroCostDevice::make_buffer_info(event.size, event.alignment));
    const VkImageTiling tiling =
        event.kind == trace::Kind::image ? VK_IMAGE_TILING_OPTIMAL : VK_IMAGE_TILING_LINEAR;
    return create(ZeroCostDevice::make_image_info(event.size, event.alignment, tiling));
}

/// The same for any device, whose driver chooses the alignment. Throws a `ResultError` for an image beyond
/// `limits`.
template <class Create>
auto with_plain_create_info(const trace::Event& event, const ImageLimits& limits, Create create) {
    if (event.kind == trace::Kind::buffer) return create(make_plain_buffer_info(event.size));
    if (!limits.allows_resource(event)) unwrap_result(Error::out_of_device_memory);
    return create(make_plain_image_info(event));
}

}  // namespace ashlar::tools
