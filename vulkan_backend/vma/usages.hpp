// VMA's usages, as flags for the core's scoring of memory types.
#pragma once

#include <vk_mem_alloc.h>

#include <ashlar/options.hpp>

#include <array>

namespace ashlar::vma_compat {

/// What the device does with the resource.
enum class DeviceUse : std::uint8_t { unknown, transfers_only, direct };

/// Buffers and images have the same two transfer bits.
constexpr DeviceUse get_device_use(std::uint64_t usage) {
    constexpr std::uint64_t transfers = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    return (usage & ~transfers) != 0 ? DeviceUse::direct : DeviceUse::transfers_only;
}

/// The flags of each usage on one kind of device, so that a call only looks them up.
struct UsageTable {
    static constexpr unsigned usage_count = 16;  // a power of two, so that a mask bounds it
    static constexpr unsigned host_access_shift = 10;

    /// By usage, device use, whether the caller prefers HOST_VISIBLE, and the three HOST_ACCESS flags.
    static constexpr unsigned compute_index(unsigned usage, DeviceUse use, VkMemoryPropertyFlags preferred,
                                            VmaAllocationCreateFlags request_flags) {
        return (usage % usage_count * 3 + static_cast<unsigned>(use)) * 16 +
               (preferred & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) * 4 +
               (request_flags >> host_access_shift) % 8;
    }
    MemoryFlags flags[usage_count * 3 * 16];

    ASHLAR_INLINE MemoryFlags find(const VmaAllocationCreateInfo& info, DeviceUse use) const {
        const MemoryFlags& own =
            flags[compute_index(static_cast<unsigned>(info.usage), use, info.preferredFlags, info.flags)];
        return {own.required | info.requiredFlags, own.preferred | info.preferredFlags, own.avoided};
    }
};

const UsageTable& get_usage_table(VkPhysicalDeviceType device_type);

}  // namespace ashlar::vma_compat
