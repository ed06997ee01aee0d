// Executes transfers. Each is reduced to a list of source ranges and a list of destination ranges.
#pragma once

#include "simulated/driver.hpp"
#include "simulated/interval_counter.hpp"

namespace ashlar::tools::simulated {

/// A scatter-gather list. Adjacent ranges are merged.
class MemoryRangeList {
public:
    void add(const BoundRange& range);
    void add(const Buffer& buffer, VkDeviceSize offset, VkDeviceSize size);
    /// `offset` is relative to the subresource, before rotation.
    void add(const Image& image, std::size_t plane, const Subresource& subresource, VkDeviceSize offset,
             VkDeviceSize size);

    auto begin() const { return ranges_.begin(); }
    auto end() const { return ranges_.end(); }

private:
    std::vector<BoundRange> ranges_;
};

/// The accessed intervals of each memory object.
using AccessSet = Table<IntervalCounter>;

/// One execution of a command buffer. Tracks the reads and writes that no barrier has ordered yet.
class Execution {
public:
    explicit Execution(Driver& owner) : driver(owner) {}

    /// Reports `overlap_rule` if `to` overlaps itself or `from`.
    void copy(const MemoryRangeList& from, const MemoryRangeList& to, const char* overlap_rule);
    /// Fills `to` with repetitions of `pattern`.
    void fill(const MemoryRangeList& to, std::span<const std::byte> pattern);

    void finish_reads() { reads_.clear(); }
    void finish_writes() { writes_.clear(); }
    void finish_writes(const MemoryRangeList& ranges);

    Driver& driver;

private:
    bool track_accesses(const MemoryRangeList& from, const MemoryRangeList& to);
    std::byte* get_device_bytes(const BoundRange& range);

    AccessSet reads_;
    AccessSet writes_;
};

/// Appends a command to a command buffer in the recording state. It is skipped if any of `resources` is
/// destroyed before execution.
void record_command(CommandBuffer& commands, std::vector<Id> resources, std::function<void(Execution&)> run);

/// The record of a command's buffer or image, or null if it is not live. Reports `rule` if it lacks `usage`.
Buffer* use_buffer(Driver& driver, VkBuffer handle, VkBufferUsageFlags usage, const char* rule);
Image* use_image(Driver& driver, VkImage handle, VkImageAspectFlags aspects, VkImageUsageFlags usage,
                 const char* rule);

/// Recorded commands outlive the caller's arrays.
template <class Element>
std::vector<Element> to_vector(const Element* elements, std::size_t count) {
    return {elements, elements + count};
}

}  // namespace ashlar::tools::simulated
