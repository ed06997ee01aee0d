// The memory rules of a device layout, shared by the simulated driver and the emulation layer.
//
// A `Checker` has `bool check(condition, rule, format, arguments...)`, which returns `condition` and reports
// a violation if it is false. A function here returns false or 0 if the call can't proceed.
#pragma once

#include "layout/layout.hpp"
#include "simulated/bound_range_set.hpp"
#include "simulated/options.hpp"

#include <algorithm>
#include <format>

namespace ashlar::tools::simulated {

/// VK_MEMORY_HEAP_TILE_MEMORY_BIT_QCOM, which the oldest supported headers lack.
inline constexpr VkMemoryHeapFlags tile_memory_heap = 0x8;

/// The state of a memory object that the rules depend on.
struct MemoryState {
    bool has_property(VkMemoryPropertyFlags property) const { return (info.properties & property) != 0; }

    MemoryInfo info;
    VkDeviceSize map_begin = 0;
    VkDeviceSize map_end = 0;
    BoundRangeSet bound_ranges;
};

/// Lazily allocated memory commits nothing at first.
inline VkDeviceSize get_initial_commitment(const MemoryInfo& info) {
    return info.properties & VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT ? 0 : info.size;
}

/// `rule` is a VUID without its prefix, or a lower-case name where the specification has no VUID.
inline std::string format_rule_name(std::string_view rule) {
    return std::format("{}{}", rule.starts_with("vk") || rule.starts_with("Vk") ? "VUID-" : "", rule);
}

/// The `memoryTypeBits` of a resource.
inline std::uint32_t get_accepted_types(const DeviceLayout& layout, bool is_linear, bool is_protected,
                                        bool is_transient) {
    if (is_linear && !is_protected) return layout.get_linear_types();
    const std::uint32_t lazy = layout.get_types_with_flags(VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT);
    const std::uint32_t protected_types = layout.get_types_with_flags(VK_MEMORY_PROPERTY_PROTECTED_BIT);
    if (is_protected) return is_transient ? protected_types : protected_types & ~lazy;
    const std::uint32_t optimal = layout.get_optimal_types();
    return (is_transient ? layout.transient_types.value_or(optimal | lazy) : optimal) & ~protected_types;
}

/// The lowest alignment that `limits` allow for a buffer with this `usage`.
inline VkDeviceSize get_offset_alignment(const DeviceLimits& limits, std::uint64_t usage) {
    return std::max<VkDeviceSize>(
        usage & VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT ? limits.min_uniform_buffer_offset_alignment : 1,
        usage & VK_BUFFER_USAGE_STORAGE_BUFFER_BIT ? limits.min_storage_buffer_offset_alignment : 1);
}

/// Validates `info.type`, and sets `info.heap` and `info.properties` from it.
template <class Checker>
bool resolve_memory_type(Checker& checker, const DeviceLayout& layout, const EnabledFeatures& features,
                         MemoryInfo& info) {
    if (!checker.check(info.type < layout.types.size(), "vkAllocateMemory-pAllocateInfo-01714",
                       "there is no memory type {}", info.type)) {
        return false;
    }
    info.heap = layout.types[info.type].heapIndex;
    info.properties = layout.types[info.type].propertyFlags;
    checker.check(features.protected_memory || !(info.properties & VK_MEMORY_PROPERTY_PROTECTED_BIT),
                  "VkMemoryAllocateInfo-memoryTypeIndex-01872", "type {} needs protectedMemory", info.type);
    checker.check(
        features.device_coherent_memory || !(info.properties & VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD),
        "vkAllocateMemory-deviceCoherentMemory-02790", "type {} needs deviceCoherentMemory", info.type);
    checker.check(!(layout.heaps[info.heap].flags & tile_memory_heap),
                  "vkAllocateMemory-tileMemoryHeap-10976", "type {} needs tileMemoryHeap", info.type);
    return true;
}

template <class Checker>
bool check_allocation_size(Checker& checker, const DeviceLayout& layout, const MemoryInfo& info) {
    const VkDeviceSize heap_size = layout.heaps[info.heap].size;
    return checker.check(info.size != 0, "VkMemoryAllocateInfo-allocationSize-07897", "the size is 0") &&
           checker.check(info.size <= heap_size, "vkAllocateMemory-pAllocateInfo-01713",
                         "allocationSize {} exceeds the heap size {}", info.size, heap_size);
}

template <class Checker>
bool check_object_count(Checker& checker, const DeviceLayout& layout, std::uint64_t live_count) {
    return checker.check(live_count < layout.limits.max_memory_allocation_count,
                         "vkAllocateMemory-maxMemoryAllocationCount-04101", "{} objects are live already",
                         live_count);
}

/// The same rules have one VUID for buffers and another for images.
struct PlacementRules {
    const char* type;
    const char* alignment;
    const char* size;
};
inline constexpr PlacementRules buffer_placement_rules{
    "vkBindBufferMemory-memory-01035", "vkBindBufferMemory-None-10739", "vkBindBufferMemory-None-10741"};
inline constexpr PlacementRules image_placement_rules{
    "vkBindImageMemory-memory-01047", "vkBindImageMemory-None-10735", "vkBindImageMemory-None-10737"};

template <class Checker>
bool check_placement(Checker& checker, const PlacementRules& rules, const ResourceRequirements& requirements,
                     const MemoryInfo& memory, VkDeviceSize offset) {
    checker.check(requirements.type_bits >> memory.type & 1, rules.type,
                  "type {} is not in memoryTypeBits, {:#x}", memory.type, requirements.type_bits);
    checker.check(padding_for(offset, requirements.alignment) == 0, rules.alignment,
                  "offset {} is not a multiple of {}", offset, requirements.alignment);
    return checker.check(range_fits(offset, requirements.size, memory.size), rules.size,
                         "size {} at offset {} exceeds the memory size {}", requirements.size, offset,
                         memory.size);
}

template <class Checker>
bool check_sparse_memory(Checker& checker, std::uint32_t type_bits, const MemoryInfo& memory,
                         const VkSparseMemoryBind& bind) {
    if (checker.check(!(memory.properties & VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT),
                      "VkSparseMemoryBind-memory-01097", "the memory is lazily allocated")) {
        checker.check(type_bits >> memory.type & 1, "VkSparseMemoryBind-memory-01096",
                      "type {} is not in memoryTypeBits, {:#x}", memory.type, type_bits);
    }
    return checker.check(
        range_fits(bind.memoryOffset, bind.size, memory.size), "VkSparseMemoryBind-size-01102",
        "size {} at memoryOffset {} exceeds the memory size {}", bind.size, bind.memoryOffset, memory.size);
}

/// Such a bind has an extent in texels, and no size in bytes.
template <class Checker>
bool check_sparse_memory(Checker& checker, std::uint32_t type_bits, const MemoryInfo& memory,
                         const VkSparseImageMemoryBind& bind) {
    constexpr const char* rule = "VkSparseImageMemoryBind-memory-01105";
    checker.check(type_bits >> memory.type & 1, rule, "type {} is not in memoryTypeBits, {:#x}", memory.type,
                  type_bits);
    return checker.check(bind.memoryOffset < memory.size, rule,
                         "memoryOffset {} is not less than the memory size {}", bind.memoryOffset,
                         memory.size);
}

template <class Checker>
void check_granularity(Checker& checker, const BoundRangeSet::AddResult& added, VkDeviceSize granularity) {
    checker.check(!added.conflicting_owner, "buffer-image-granularity",
                  "[{}, {}) shares a page of {} bytes with a resource of the other kind (linear or optimal)",
                  added.entry->first, added.entry->second.end, granularity);
}

/// The size of the mapping that vkMapMemory would create.
template <class Checker>
VkDeviceSize validate_map(Checker& checker, const MemoryState& memory, VkDeviceSize offset,
                          VkDeviceSize size) {
    const VkDeviceSize total = memory.info.size;
    if (size == VK_WHOLE_SIZE) size = total - offset;
    const bool is_valid =
        checker.check(memory.has_property(VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT), "vkMapMemory-memory-00682",
                      "type {} is not host-visible", memory.info.type) &&
        checker.check(!memory.info.mapped, "vkMapMemory-memory-00678", "the memory is mapped already") &&
        checker.check(offset < total, "vkMapMemory-offset-00679",
                      "offset {} is not less than the memory size {}", offset, total) &&
        checker.check(size != 0, "vkMapMemory-size-00680", "the size is 0") &&
        checker.check(range_fits(offset, size, total), "vkMapMemory-size-00681",
                      "size {} at offset {} exceeds the memory size {}", size, offset, total);
    return is_valid ? size : 0;
}

template <class Checker>
bool check_unmap(Checker& checker, const MemoryState& memory) {
    return checker.check(memory.info.mapped, "vkUnmapMemory-memory-00689", "the memory is not mapped");
}

/// The size of a range to flush or invalidate.
template <class Checker>
VkDeviceSize validate_mapped_range(Checker& checker, const DeviceLayout& layout, const MemoryState& memory,
                                   const VkMappedMemoryRange& range) {
    const VkDeviceSize atom = layout.limits.non_coherent_atom_size;
    const bool whole = range.size == VK_WHOLE_SIZE;
    const VkDeviceSize size = whole ? memory.map_end - range.offset : range.size;
    const bool valid =
        checker.check(memory.info.mapped, "VkMappedMemoryRange-memory-00684", "the memory is not mapped") &&
        checker.check(range.offset >= memory.map_begin && range_fits(range.offset, size, memory.map_end),
                      whole ? "VkMappedMemoryRange-size-00686" : "VkMappedMemoryRange-size-00685",
                      "size {} at offset {} is outside the mapped range [{}, {})", size, range.offset,
                      memory.map_begin, memory.map_end) &&
        checker.check(range.offset % atom == 0, "VkMappedMemoryRange-offset-00687",
                      "offset {} is not a multiple of nonCoherentAtomSize {}", range.offset, atom) &&
        checker.check(
            size % atom == 0 || range.offset + size == memory.info.size,
            whole ? "VkMappedMemoryRange-size-01389" : "VkMappedMemoryRange-size-01390",
            "size {} is not a multiple of nonCoherentAtomSize {}, and the range ends before the memory does",
            size, atom);
    return valid ? size : 0;
}

}  // namespace ashlar::tools::simulated
