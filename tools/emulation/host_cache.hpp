#pragma once

#include "layout/layout.hpp"
#include "simulated/system.hpp"

namespace ashlar::tools::emulation {

/// The host's view of a non-coherent memory object: a write-back cache that never evicts or fills a line on
/// its own. All zero at first. Offsets of flushes are multiples of the atom size.
class HostCache {
public:
    /// `device_bytes` is a coherent mapping of the real memory object. Throws `std::bad_alloc`.
    HostCache(std::byte* device_bytes, VkDeviceSize size, const DeviceLimits& limits);

    std::byte* get_host_bytes() { return host_bytes_.data(); }

    /// Copies every atom of the range to the device.
    void flush_all_atoms(VkDeviceSize offset, VkDeviceSize size);
    /// Copies only the atoms that the host has changed, so that the device's writes to the others remain.
    void flush_modified_atoms(VkDeviceSize offset, VkDeviceSize size);
    void invalidate_range(VkDeviceSize offset, VkDeviceSize size);
    /// Invalidates only the atoms that the host has not changed, so that its unflushed writes remain.
    void invalidate_clean_atoms(VkDeviceSize offset, VkDeviceSize size);
    /// Whether the host has changed a byte of the range since that byte's last flush or invalidation.
    bool is_modified(VkDeviceSize offset, VkDeviceSize size);

private:
    /// Calls `visit(offset, size, is_dirty)` for each dirty atom and for runs of clean ones, clipped to the
    /// range.
    void visit_atoms(VkDeviceSize offset, VkDeviceSize size, const auto& visit);

    std::byte* device_bytes_;
    VkDeviceSize atom_size_;
    simulated::LazyBytes host_bytes_;
    simulated::LazyBytes clean_bytes_;  ///< `host_bytes_` after the last flush or invalidation.
};

}  // namespace ashlar::tools::emulation
