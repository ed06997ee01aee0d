// Each region of a copy has a fixed cost in the driver and on the GPU. A buffer that spans a block lets
// copies to adjacent buffers share one region.
#pragma once

#include "vulkan_backend/memory/device_memory.hpp"

namespace ashlar::detail {

/// Returns a transfer buffer that spans a shared block, or null if none can be bound to it. It is created on
/// the first call and destroyed with the block. It is exclusive, so it cannot substitute for a concurrent
/// buffer. Thread-safe while the block has an allocation.
Result<VkBuffer> get_block_buffer(const Driver& driver, const DeviceMemory& memory, Block& block);

}  // namespace ashlar::detail
