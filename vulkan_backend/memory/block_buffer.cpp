#include "vulkan_backend/memory/block_buffer.hpp"

namespace ashlar::detail {

Result<VkBuffer> get_block_buffer(const Driver& driver, const DeviceMemory& memory, Block& block) {
    VkBuffer existing_buffer = block.whole_buffer.load(std::memory_order_acquire);
    // 1 GiB is the guaranteed maxBufferSize. For external memory, see vkBindBufferMemory-memory-02726.
    if (existing_buffer || block.size > gib || block.is_external || block.fits_no_whole_buffer)
        return existing_buffer;

    VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO};
    info.size = block.size;
    info.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    const Result<VkBuffer> buffer = driver.create(info);
    ASHLAR_TRY(buffer);
    const VkMemoryRequirements required = driver.get_buffer_requirements(*buffer).memory;
    const bool fits = required.size <= block.size && (required.memoryTypeBits & bit(block.type)) != 0;
    if (!fits) block.fits_no_whole_buffer = true;
    const Status bound = fits ? memory.bind(ResourceKind::buffer, wrap_buffer(*buffer), block, 0) : Status{};
    if (fits && bound && block.whole_buffer.compare_exchange_strong(existing_buffer, *buffer)) return buffer;

    driver.destroy(ResourceKind::buffer, wrap_buffer(*buffer));
    ASHLAR_TRY(bound);
    return existing_buffer;
}

}  // namespace ashlar::detail
