#include "simulated/execution.hpp"

namespace ashlar::tools::simulated {
namespace {

bool overlaps_range(AccessSet& accesses, const MemoryRangeList& ranges) {
    return std::ranges::any_of(ranges, [&](const BoundRange& range) {
        const IntervalCounter* counter = find_record(accesses, range.memory);
        return counter && counter->overlaps_range(range.offset, range.end());
    });
}

/// Returns whether any range overlaps one that was added earlier.
bool add_ranges(AccessSet& accesses, const MemoryRangeList& ranges) {
    bool covered = false;
    for (const BoundRange& range : ranges)
        covered |= accesses[to_id(range.memory)].add(range.offset, range.end());
    return covered;
}

void check_usable(Driver& driver, const Resource& resource, bool has_usage, const char* rule) {
    driver.check(has_usage, rule, "the resource \"{}\" lacks the transfer usage", resource.name);
    for (const Part& part : resource.parts) {
        driver.check(resource.sparse || find_record(driver.memories, part.bound.memory), "unbound-resource",
                     "the resource \"{}\" is not bound to live memory", resource.name);
    }
}

}  // namespace

void MemoryRangeList::add(const BoundRange& range) {
    if (range.size == 0) return;
    if (!ranges_.empty() && ranges_.back().memory == range.memory && ranges_.back().end() == range.offset) {
        ranges_.back().size += range.size;
    } else {
        ranges_.push_back(range);
    }
}

void MemoryRangeList::add(const Buffer& buffer, VkDeviceSize offset, VkDeviceSize size) {
    const Part& whole = buffer.parts[0];
    if (!buffer.sparse) return add({whole.bound.memory, whole.bound.offset + offset, size});
    const VkDeviceSize page_size = whole.requirements.alignment;
    for (const VkDeviceSize end = offset + size; offset < end;) {
        const auto found = buffer.pages.find(offset / page_size);
        const BoundRange page = found == buffer.pages.end() ? BoundRange{} : found->second;
        const VkDeviceSize count = std::min(end - offset, page_size - offset % page_size);
        add({page.memory, page.offset + offset % page_size, count});
        offset += count;
    }
}

void MemoryRangeList::add(const Image& image, std::size_t plane, const Subresource& subresource,
                          VkDeviceSize offset, VkDeviceSize size) {
    const BoundRange& bound = image.parts[image.disjoint ? plane : 0].bound;
    const VkDeviceSize base = bound.offset + subresource.offset;
    const VkDeviceSize start = (offset + subresource.rotation) % subresource.size;
    const VkDeviceSize before_wrap = std::min(size, subresource.size - start);
    add({bound.memory, base + start, before_wrap});
    add({bound.memory, base, size - before_wrap});
}

bool Execution::track_accesses(const MemoryRangeList& from, const MemoryRangeList& to) {
    const auto is_backed = [&](const BoundRange& range) {
        const Memory* memory = find_record(driver.memories, range.memory);
        return memory && range_fits(range.offset, range.size, memory->info.size);
    };
    if (!driver.check(std::ranges::all_of(from, is_backed) && std::ranges::all_of(to, is_backed),
                      "unbound-resource", "the command accesses a range that is not bound to live memory")) {
        return false;
    }
    driver.check(!overlaps_range(writes_, from), "read-after-write",
                 "the source overlaps an earlier transfer's destination, with no barrier between");
    driver.check(!overlaps_range(writes_, to), "write-after-write",
                 "the destination overlaps an earlier transfer's destination, with no barrier between");
    driver.check(!overlaps_range(reads_, to), "write-after-read",
                 "the destination overlaps an earlier transfer's source, with no barrier between");
    add_ranges(reads_, from);
    add_ranges(writes_, to);
    return true;
}

std::byte* Execution::get_device_bytes(const BoundRange& range) {
    return find_record(driver.memories, range.memory)->device_view.data() + range.offset;
}

void Execution::copy(const MemoryRangeList& from, const MemoryRangeList& to, const char* overlap_rule) {
    if (!track_accesses(from, to)) return;
    AccessSet written;
    driver.check(!add_ranges(written, to) && !overlaps_range(written, from), overlap_rule,
                 "a destination region overlaps another region in memory");
    auto source = from.begin();
    VkDeviceSize source_offset = 0;  // From `source`.
    for (const BoundRange& target : to) {
        for (VkDeviceSize processed_bytes = 0; processed_bytes < target.size;) {
            const VkDeviceSize count = std::min(target.size - processed_bytes, source->size - source_offset);
            copy_changed_pages(get_device_bytes(target) + processed_bytes,
                               get_device_bytes(*source) + source_offset, count);
            processed_bytes += count;
            source_offset += count;
            if (source_offset == source->size) {
                ++source;
                source_offset = 0;
            }
        }
    }
}

void Execution::fill(const MemoryRangeList& to, std::span<const std::byte> pattern) {
    if (!track_accesses({}, to)) return;
    std::vector<std::byte> tile;  // `pattern`, repeated to at least one page.
    while (tile.size() < 4 * kib) tile.insert(tile.end(), pattern.begin(), pattern.end());
    VkDeviceSize phase = 0;
    for (const BoundRange& target : to) {
        std::byte* bytes = get_device_bytes(target);
        for (VkDeviceSize processed_bytes = 0; processed_bytes < target.size;) {
            const VkDeviceSize count = std::min(target.size - processed_bytes, tile.size() - phase);
            copy_changed_pages(bytes + processed_bytes, tile.data() + phase, count);
            processed_bytes += count;
            phase = (phase + count) % tile.size();
        }
    }
}

void Execution::finish_writes(const MemoryRangeList& ranges) {
    for (const BoundRange& range : ranges) writes_[to_id(range.memory)].clear(range.offset, range.end());
}

void record_command(CommandBuffer& commands, std::vector<Id> resources, std::function<void(Execution&)> run) {
    Driver& driver = commands.driver;
    if (driver.check(commands.state == CommandBuffer::State::recording, "command-buffer-state",
                     "the command buffer is not recording")) {
        commands.commands.push_back({driver.function, std::move(resources), std::move(run)});
    }
}

Buffer* use_buffer(Driver& driver, VkBuffer handle, VkBufferUsageFlags usage, const char* rule) {
    Buffer* buffer = driver.find_live(driver.buffers, handle);
    if (buffer) check_usable(driver, *buffer, (buffer->usage & usage) == usage, rule);
    return buffer;
}

Image* use_image(Driver& driver, VkImage handle, VkImageAspectFlags aspects, VkImageUsageFlags usage,
                 const char* rule) {
    Image* image = driver.find_live(driver.images, handle);
    if (image) check_usable(driver, *image, image->has_usage(aspects, usage), rule);
    return image;
}

}  // namespace ashlar::tools::simulated
