#include "simulated/imports.hpp"

#include "simulated/entry_points.hpp"

namespace ashlar::tools::simulated {
namespace {

const VkImportMemoryFdInfoKHR* find_fd_import(const VkMemoryAllocateInfo& request) {
    const auto* import =
        find_in_chain<VkImportMemoryFdInfoKHR>(request, VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR);
    return import && import->handleType != 0 ? import : nullptr;
}

/// The host-visible types in host heaps, or all host-visible types if there is none.
std::uint32_t get_host_pointer_types(const Driver& driver) {
    const std::uint32_t visible_types =
        driver.layout.get_types_with_flags(VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT);
    const std::uint32_t host_types =
        visible_types & ~driver.layout.get_types_with_flags(VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    return host_types != 0 ? host_types : visible_types;
}

void check_host_pointer(Driver& driver, const VkImportMemoryHostPointerInfoEXT& import,
                        const MemoryInfo& info) {
    const VkDeviceSize alignment = driver.options.host_pointer_alignment;
    driver.check(reinterpret_cast<std::uintptr_t>(import.pHostPointer) % alignment == 0,
                 "VkImportMemoryHostPointerInfoEXT-pHostPointer-01749",
                 "pHostPointer is not a multiple of {}", alignment);
    driver.check(info.size % alignment == 0, "VkMemoryAllocateInfo-allocationSize-01745",
                 "allocationSize {} is not a multiple of {}", info.size, alignment);
    driver.check(get_host_pointer_types(driver) >> info.type & 1,
                 "VkMemoryAllocateInfo-memoryTypeIndex-01744", "type {} can't import a host pointer",
                 info.type);
    driver.check(!info.dedicated(), "VkMemoryAllocateInfo-pNext-02806", "a host pointer import is dedicated");
}

bool check_fd(Driver& driver, const VkImportMemoryFdInfoKHR& import, const MemoryInfo& info) {
    const std::optional<ExportedMemory> exported = read_export_fd(import.fd);
    if (!exported)
        return driver.check(false, "VkImportMemoryFdInfoKHR-handleType-00670",
                            "fd {} is not an open exported file descriptor", import.fd);
    if (import.handleType != VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT) {
        driver.check(info.type == exported->type, "VkMemoryAllocateInfo-memoryTypeIndex-00648",
                     "type {} is not in the fd's memoryTypeBits", info.type);
        return true;
    }
    driver.check(info.size == exported->size && info.type == exported->type,
                 "VkMemoryAllocateInfo-allocationSize-01742",
                 "{} bytes of type {} import {} bytes of type {}", info.size, info.type, exported->size,
                 exported->type);
    driver.check(!info.dedicated() || exported->is_dedicated,
                 info.dedicated_image ? "VkMemoryDedicatedAllocateInfo-image-01878"
                                      : "VkMemoryDedicatedAllocateInfo-buffer-01879",
                 "the import is dedicated, but the exported memory is not");
    return true;
}

VkResult get_host_pointer_properties(Driver& driver, VkExternalMemoryHandleTypeFlagBits, const void*,
                                     VkMemoryHostPointerPropertiesEXT* properties) {
    if (const VkResult failure = driver.inject_failure()) return failure;
    properties->memoryTypeBits = get_host_pointer_types(driver);
    return VK_SUCCESS;
}

VkResult get_fd_properties(Driver& driver, VkExternalMemoryHandleTypeFlagBits handle_type, int fd,
                           VkMemoryFdPropertiesKHR* properties) {
    driver.check(handle_type != VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
                 "vkGetMemoryFdPropertiesKHR-handleType-00674", "handleType is OPAQUE_FD");
    if (const VkResult failure = driver.inject_failure()) return failure;
    const std::optional<ExportedMemory> exported = read_export_fd(fd);
    if (!exported) return VK_ERROR_INVALID_EXTERNAL_HANDLE;
    properties->memoryTypeBits = 1U << exported->type;
    return VK_SUCCESS;
}

}  // namespace

bool check_import(Driver& driver, const VkMemoryAllocateInfo& request, MemoryInfo& info) {
    const auto* pointer = find_in_chain<VkImportMemoryHostPointerInfoEXT>(
        request, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
    if (pointer && pointer->handleType != 0) {
        info.import_type = pointer->handleType;
        check_host_pointer(driver, *pointer, info);
    }
    const VkImportMemoryFdInfoKHR* fd_import = find_fd_import(request);
    if (fd_import) info.import_type = fd_import->handleType;
    driver.check(info.import_type == 0 || !(info.flags & allocate_zero_initialize),
                 "VkMemoryAllocateFlagsInfo-flags-10760", "an import has ZERO_INITIALIZE_BIT");
    return !fd_import || check_fd(driver, *fd_import, info);
}

void consume_import(const VkMemoryAllocateInfo& request) {
    if (const auto* import = find_fd_import(request)) close_export_fd(import->fd);
}

void register_imports(Driver& driver) {
    ASHLAR_REGISTER(vkGetMemoryHostPointerPropertiesEXT, get_host_pointer_properties);
    if (driver.features.external_memory_fd) ASHLAR_REGISTER(vkGetMemoryFdPropertiesKHR, get_fd_properties);
}

}  // namespace ashlar::tools::simulated
