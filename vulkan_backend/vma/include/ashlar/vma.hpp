// From VMA's handles to the native API, so that an engine can adopt its features one at a time.
// The conversions are thread-safe.
#pragma once

#include <vk_mem_alloc.h>

#include <ashlar/allocator.hpp>
#include <ashlar/detail/xlib_status.hpp>

namespace ashlar {

/// The allocator behind the handle, which `vmaDestroyAllocator` destroys. Its native handles are destroyed
/// at once until `advance` is first called, and on the clock from then on. VMA's calls always free at once.
Allocator& native_allocator(VmaAllocator allocator);

/// A view of the memory only: its buffer and image are null.
AllocationView native_view(VmaAllocator allocator, VmaAllocation allocation);

/// As `Allocation::set_tag`. Like VMA's own setters, it must not overlap another call on `allocation`.
inline Status set_tag(VmaAllocator allocator, VmaAllocation allocation, TagRef tag) {
    return detail::set_allocation_tag(native_view(allocator, allocation), tag);
}

PoolRef native_pool(VmaPool pool);

/// As `vmaCreateAllocator`, but `adjust` may first change the options that the create info was translated to:
/// timelines, hooks, listeners, origins, an eviction callback, or features that VMA has no flag for.
VkResult create_vma_allocator(const VmaAllocatorCreateInfo& info, FunctionRef<void(AllocatorOptions&)> adjust,
                              VmaAllocator& allocator);

}  // namespace ashlar
