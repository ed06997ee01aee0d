#include "vulkan_backend/vma/state.hpp"

#if VMA_EXTERNAL_MEMORY_WIN32
namespace ashlar::vma_compat {

VkResult Win32Handles::get(VkDevice device, const VkMemoryGetWin32HandleInfoKHR& info, HANDLE process,
                           HANDLE& handle) {
    handle = nullptr;
    if (!fetch) return VK_ERROR_FEATURE_NOT_PRESENT;
    // A global share handle is the same in every process, and is neither duplicated nor closed.
    constexpr VkExternalMemoryHandleTypeFlags global_types =
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_KMT_BIT |
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_TEXTURE_KMT_BIT;
    if ((info.handleType & global_types) != 0) return fetch(device, &info, &handle);

    const detail::Guard guard(lock_);
    const Entry* entry = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& candidate) {
        return candidate.memory == info.memory && candidate.type == info.handleType;
    });
    if (entry == entries_.end()) {
        if (!entries_.reserve(entries_.size() + 1)) return VK_ERROR_OUT_OF_HOST_MEMORY;
        HANDLE original = nullptr;
        if (const VkResult result = fetch(device, &info, &original); result != VK_SUCCESS) return result;
        entries_.push_reserved({info.memory, info.handleType, original});
        entry = &entries_.back();
    }
    HANDLE self = ::GetCurrentProcess();
    if (::DuplicateHandle(self, entry->handle, process ? process : self, &handle, 0, FALSE,
                          DUPLICATE_SAME_ACCESS))
        return VK_SUCCESS;
    handle = nullptr;
    return VK_ERROR_INVALID_EXTERNAL_HANDLE;
}

void Win32Handles::close_handles(VkDeviceMemory memory) {
    if (!fetch) return;
    const detail::Guard guard(lock_);
    Entry* first_removed = std::partition(entries_.begin(), entries_.end(),
                                          [&](const Entry& candidate) { return candidate.memory != memory; });
    std::for_each(first_removed, entries_.end(), [](const Entry& entry) { ::CloseHandle(entry.handle); });
    entries_.erase(first_removed, entries_.end());
}

}  // namespace ashlar::vma_compat

VMA_CALL_PRE VkResult VMA_CALL_POST vmaGetMemoryWin32Handle(VmaAllocator allocator, VmaAllocation allocation,
                                                            HANDLE hTargetProcess, HANDLE* pHandle) {
    return vmaGetMemoryWin32Handle2(allocator, allocation, VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_BIT,
                                    hTargetProcess, pHandle);
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaGetMemoryWin32Handle2(VmaAllocator allocator, VmaAllocation allocation,
                                                             VkExternalMemoryHandleTypeFlagBits handleType,
                                                             HANDLE hTargetProcess, HANDLE* pHandle) {
    auto& state = ashlar::vma_compat::get_allocator_state(allocator);
    const VkMemoryGetWin32HandleInfoKHR info{VK_STRUCTURE_TYPE_MEMORY_GET_WIN32_HANDLE_INFO_KHR, nullptr,
                                             ashlar::vma_compat::to_record(allocation).block->memory,
                                             handleType};
    return state.win32_handles.get(state.context->driver.device, info, hTargetProcess, *pHandle);
}
#endif
