#include "simulated/entry_points.hpp"
#include "simulated/execution.hpp"

namespace ashlar::tools::simulated {
namespace {

bool check_in_buffer(Driver& driver, const Buffer& buffer, VkDeviceSize offset, VkDeviceSize size,
                     const char* rule) {
    return driver.check(range_fits(offset, size, buffer.size), rule,
                        "size {} at offset {} exceeds the buffer size {}", size, offset, buffer.size);
}

void copy_buffer(CommandBuffer& commands, VkBuffer from, VkBuffer to, std::uint32_t count,
                 const VkBufferCopy* regions) {
    Driver& driver = commands.driver;
    const Buffer* source =
        use_buffer(driver, from, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, "vkCmdCopyBuffer-srcBuffer-00118");
    const Buffer* target =
        use_buffer(driver, to, VK_BUFFER_USAGE_TRANSFER_DST_BIT, "vkCmdCopyBuffer-dstBuffer-00120");
    if (!source || !target || !driver.check(count != 0, "empty-array", "regionCount is 0")) return;
    driver.check(!source->is_protected || target->is_protected, "vkCmdCopyBuffer-commandBuffer-01824",
                 "srcBuffer is protected and dstBuffer is not");
    for (const VkBufferCopy& region : std::span(regions, count)) {
        if (!driver.check(region.size != 0, "VkBufferCopy-size-01988", "a region is empty") ||
            !check_in_buffer(driver, *source, region.srcOffset, region.size, "vkCmdCopyBuffer-size-00115") ||
            !check_in_buffer(driver, *target, region.dstOffset, region.size, "vkCmdCopyBuffer-size-00116")) {
            return;
        }
    }
    record_command(commands, {to_id(from), to_id(to)},
                   [=, list = to_vector(regions, count)](Execution& execution) {
                       MemoryRangeList read;
                       MemoryRangeList written;
                       for (const VkBufferCopy& region : list) {
                           read.add(*source, region.srcOffset, region.size);
                           written.add(*target, region.dstOffset, region.size);
                       }
                       execution.copy(read, written, "vkCmdCopyBuffer-pRegions-00117");
                   });
}

void record_fill(CommandBuffer& commands, VkBuffer handle, const Buffer* buffer, VkDeviceSize offset,
                 VkDeviceSize size, const void* pattern, std::size_t pattern_size) {
    record_command(
        commands, {to_id(handle)},
        [=, bytes = to_vector(static_cast<const std::byte*>(pattern), pattern_size)](Execution& execution) {
            MemoryRangeList written;
            written.add(*buffer, offset, size);
            execution.fill(written, bytes);
        });
}

void fill_buffer(CommandBuffer& commands, VkBuffer handle, VkDeviceSize offset, VkDeviceSize size,
                 std::uint32_t word) {
    Driver& driver = commands.driver;
    const Buffer* buffer =
        use_buffer(driver, handle, VK_BUFFER_USAGE_TRANSFER_DST_BIT, "vkCmdFillBuffer-dstBuffer-00029");
    if (!buffer || !driver.check(size != 0, "vkCmdFillBuffer-size-00026", "the size is 0")) return;
    if (size == VK_WHOLE_SIZE) size = align_down(saturating_sub(buffer->size, offset), 4);
    if (driver.check(offset % 4 == 0, "vkCmdFillBuffer-dstOffset-00025", "offset {} is not a multiple of 4",
                     offset) &&
        driver.check(size % 4 == 0, "vkCmdFillBuffer-size-00028", "size {} is not a multiple of 4", size) &&
        check_in_buffer(driver, *buffer, offset, size, "vkCmdFillBuffer-size-00027")) {
        record_fill(commands, handle, buffer, offset, size, &word, sizeof word);
    }
}

void update_buffer(CommandBuffer& commands, VkBuffer handle, VkDeviceSize offset, VkDeviceSize size,
                   const void* data) {
    Driver& driver = commands.driver;
    const Buffer* buffer =
        use_buffer(driver, handle, VK_BUFFER_USAGE_TRANSFER_DST_BIT, "vkCmdUpdateBuffer-dstBuffer-00034");
    if (buffer &&
        driver.check(offset % 4 == 0, "vkCmdUpdateBuffer-dstOffset-00036", "offset {} is not a multiple of 4",
                     offset) &&
        driver.check(size % 4 == 0, "vkCmdUpdateBuffer-dataSize-00038", "size {} is not a multiple of 4",
                     size) &&
        driver.check(size != 0 && size <= 64 * kib, "vkCmdUpdateBuffer-dataSize-00037",
                     "size {} is outside 1 to 65536", size) &&
        check_in_buffer(driver, *buffer, offset, size, "vkCmdUpdateBuffer-dataSize-00033")) {
        record_fill(commands, handle, buffer, offset, size, data, static_cast<std::size_t>(size));
    }
}

}  // namespace

void register_buffer_commands(Driver& driver) {
    ASHLAR_REGISTER(vkCmdCopyBuffer, copy_buffer);
    ASHLAR_REGISTER(vkCmdFillBuffer, fill_buffer);
    ASHLAR_REGISTER(vkCmdUpdateBuffer, update_buffer);
}

}  // namespace ashlar::tools::simulated
