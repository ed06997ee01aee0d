#include "emulation/host_cache.hpp"

#include <ashlar/bits.hpp>

#include <algorithm>
#include <cstring>

namespace ashlar::tools::emulation {

HostCache::HostCache(std::byte* device_bytes, VkDeviceSize size, const DeviceLimits& limits)
    : device_bytes_(device_bytes),
      atom_size_(limits.non_coherent_atom_size),
      host_bytes_(size, limits.min_memory_map_alignment),
      clean_bytes_(size, limits.min_memory_map_alignment) {
    // Reserves the address space now, so that no later call throws.
    host_bytes_.data();
    clean_bytes_.data();
}

void HostCache::flush_all_atoms(VkDeviceSize offset, VkDeviceSize size) {
    // The device gets the snapshot, so a concurrent store by another thread stays detectable.
    simulated::copy_changed_pages(clean_bytes_.data() + offset, host_bytes_.data() + offset, size);
    std::memcpy(device_bytes_ + offset, clean_bytes_.data() + offset, size);
}

void HostCache::visit_atoms(VkDeviceSize offset, VkDeviceSize size, const auto& visit) {
    constexpr VkDeviceSize chunk_size = 4 * kib;  // One comparison skips many clean atoms.
    const VkDeviceSize end = offset + size;
    for (VkDeviceSize begin = offset; begin < end;) {
        const VkDeviceSize chunk_end = std::min(align_up(begin + 1, std::max(chunk_size, atom_size_)), end);
        const bool is_clean_chunk = !is_modified(begin, chunk_end - begin);
        while (begin < chunk_end) {
            const VkDeviceSize byte_count =
                (is_clean_chunk ? chunk_end : std::min(align_up(begin + 1, atom_size_), end)) - begin;
            visit(begin, byte_count, !is_clean_chunk && is_modified(begin, byte_count));
            begin += byte_count;
        }
    }
}

void HostCache::flush_modified_atoms(VkDeviceSize offset, VkDeviceSize size) {
    visit_atoms(offset, size, [&](VkDeviceSize begin, VkDeviceSize byte_count, bool is_dirty) {
        if (is_dirty) flush_all_atoms(begin, byte_count);
    });
}

void HostCache::invalidate_clean_atoms(VkDeviceSize offset, VkDeviceSize size) {
    visit_atoms(offset, size, [&](VkDeviceSize begin, VkDeviceSize byte_count, bool is_dirty) {
        if (!is_dirty) invalidate_range(begin, byte_count);
    });
}

void HostCache::invalidate_range(VkDeviceSize offset, VkDeviceSize size) {
    simulated::copy_changed_pages(clean_bytes_.data() + offset, device_bytes_ + offset, size);
    simulated::copy_changed_pages(host_bytes_.data() + offset, clean_bytes_.data() + offset, size);
}

bool HostCache::is_modified(VkDeviceSize offset, VkDeviceSize size) {
    return std::memcmp(host_bytes_.data() + offset, clean_bytes_.data() + offset, size) != 0;
}

}  // namespace ashlar::tools::emulation
