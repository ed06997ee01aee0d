#pragma once

#include "device/device.hpp"
#include "device/memory_counters.hpp"

#include <memory>
#include <optional>

namespace ashlar::tools {

/// Notified of each vkAllocateMemory and vkFreeMemory call, under the device's lock.
class MemoryObserver {
public:
    virtual void on_allocate(VkDeviceMemory memory, std::uint32_t type, VkDeviceSize size) = 0;
    virtual void on_free(VkDeviceMemory memory) = 0;

protected:
    ~MemoryObserver() = default;
};

/// The sizes from which the device prefers dedicated memory. It never requires it.
struct DedicatedThresholds {
    VkDeviceSize buffer = UINT64_MAX;
    VkDeviceSize image = UINT64_MAX;
    VkDeviceSize attachment = UINT64_MAX;
};

/// The physical device that a `ZeroCostDevice` reports.
struct DeviceProfile {
    VkPhysicalDeviceType type = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    /// By default NVIDIA's five types, in the three heaps of the options.
    std::optional<VkPhysicalDeviceMemoryProperties> memory;
    /// `memoryTypeBits` of buffers and linear images.
    std::uint32_t linear_types = 0b11111;
    /// `memoryTypeBits` of optimal images. As on NVIDIA's driver, none is host-visible.
    std::uint32_t optimal_types = 0b00011;
    VkDeviceSize buffer_image_granularity = 1024;
    VkDeviceSize non_coherent_atom_size = 64;
    VkDeviceSize max_allocation_size = UINT64_MAX;
    DedicatedThresholds dedicated_thresholds;
};

struct ZeroCostOptions {
    VkDeviceSize device_heap = VkDeviceSize{16} << 30;
    VkDeviceSize host_heap = VkDeviceSize{32} << 30;
    VkDeviceSize bar_heap = VkDeviceSize{256} << 20;
    std::uint32_t max_memory_objects = 4096;
    /// Whether mapped pointers may be read and written. Otherwise they are only addresses.
    bool back_mapped_memory = false;
    DeviceProfile profile;
    MemoryObserver* observer = nullptr;
};

/// The heaps, memory types and dedicated-memory thresholds that NVIDIA's driver reports on an H200.
ZeroCostOptions make_nvidia_options();

namespace zero_cost {
struct Driver;
}

/// A Vulkan 1.3 driver whose calls do nothing, so that a benchmark times only the allocator.
///
/// A buffer or image handle encodes its memory requirements: equal resources have equal handles, and threads
/// share no state. Commands are discarded, and fences are always signalled.
class ZeroCostDevice final : public Device {
public:
    explicit ZeroCostDevice(const ZeroCostOptions& options = {});
    ~ZeroCostDevice() override;

    std::vector<std::string> validation_errors() const override { return {}; }
    /// Thread-safe.
    MemoryCounters get_counters() const;

    // Create infos for which this device reports exactly `size` (1 to 2^55) and `alignment` (a power of two).
    // The alignment is encoded in `queueFamilyIndexCount`, which Vulkan ignores for an exclusive resource, so
    // the caller may change `usage`. Other buffers are aligned to 256 B; other images have 4 B per texel and
    // are aligned to 1 KiB.
    static VkBufferCreateInfo make_buffer_info(VkDeviceSize size, VkDeviceSize alignment);
    static VkImageCreateInfo make_image_info(VkDeviceSize size, VkDeviceSize alignment,
                                             VkImageTiling tiling = VK_IMAGE_TILING_OPTIMAL);

private:
    std::unique_ptr<zero_cost::Driver> driver_;
};

}  // namespace ashlar::tools
