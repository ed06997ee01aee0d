#pragma once

#include <vk_mem_alloc.h>

#include <ashlar/detail/lock.hpp>
#include <ashlar/host_array.hpp>

namespace ashlar::vma_compat {

#if VMA_EXTERNAL_MEMORY_WIN32
/// An NT handle may be fetched only once for each memory and type
/// (VkMemoryGetWin32HandleInfoKHR-handleType-00663). So it is cached until the memory is freed, and callers
/// get duplicates. Thread-safe.
class Win32Handles {
public:
    explicit Win32Handles(const HostMemory& host) : entries_(host) {}

    VkResult get(VkDevice device, const VkMemoryGetWin32HandleInfoKHR& info, HANDLE process, HANDLE& handle);
    void close_handles(VkDeviceMemory memory);

    PFN_vkGetMemoryWin32HandleKHR fetch = nullptr;

private:
    struct Entry {
        VkDeviceMemory memory;
        VkExternalMemoryHandleTypeFlagBits type;
        HANDLE handle;
    };

    detail::Lock lock_{true};
    HostArray<Entry> entries_;
};
#else
struct Win32Handles {
    explicit Win32Handles(const HostMemory& /*host*/) {}
    void close_handles(VkDeviceMemory /*memory*/) {}
};
#endif

}  // namespace ashlar::vma_compat
