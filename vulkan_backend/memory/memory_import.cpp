#include "vulkan_backend/memory/memory_import.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif

namespace ashlar::detail {
namespace {

/// The import structure implies that its extension is enabled, so no feature has to name it.
template <class Function>
Function find_device_function(const Driver& driver, const char* name) {
    const PFN_vkGetDeviceProcAddr get_address = driver.vk.vkGetDeviceProcAddr;
    return get_address ? reinterpret_cast<Function>(get_address(driver.device, name)) : nullptr;
}

/// VkMemoryAllocateInfo-allocationSize-01745, VkMemoryAllocateInfo-memoryTypeIndex-01744
Status apply_host_pointer_limits(const Driver& driver, const VkImportMemoryHostPointerInfoEXT& info,
                                 ResourceProperties& resource_properties) {
    const std::uint64_t alignment = get_host_pointer_alignment(driver);
    if (!info.pHostPointer) return make_failure(Error::missing_data, "pHostPointer is null");
    if (padding_for(reinterpret_cast<std::uintptr_t>(info.pHostPointer), alignment) != 0)
        return make_failure(Error::bad_alignment,
                            "pHostPointer is not a multiple of minImportedHostPointerAlignment, {}",
                            alignment);
    resource_properties.size = align_up(resource_properties.size, alignment);

    const auto query = find_device_function<PFN_vkGetMemoryHostPointerPropertiesEXT>(
        driver, "vkGetMemoryHostPointerPropertiesEXT");
    if (!query) return {};
    VkMemoryHostPointerPropertiesEXT properties{VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
    ASHLAR_TRY(to_status(query(driver.device, info.handleType, info.pHostPointer, &properties),
                         "vkGetMemoryHostPointerPropertiesEXT"));
    resource_properties.type_bits &= properties.memoryTypeBits;
    return {};
}

/// VkMemoryAllocateInfo-memoryTypeIndex-00648
Status apply_fd_limits(const Driver& driver, const VkImportMemoryFdInfoKHR& info,
                       ResourceProperties& resource_properties) {
    const auto query =
        find_device_function<PFN_vkGetMemoryFdPropertiesKHR>(driver, "vkGetMemoryFdPropertiesKHR");
    if (!query || info.handleType == VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT) return {};
    VkMemoryFdPropertiesKHR properties{VK_STRUCTURE_TYPE_MEMORY_FD_PROPERTIES_KHR};
    ASHLAR_TRY(
        to_status(query(driver.device, info.handleType, info.fd, &properties), "vkGetMemoryFdPropertiesKHR"));
    resource_properties.type_bits &= properties.memoryTypeBits;
    return {};
}

}  // namespace

std::uint64_t get_host_pointer_alignment(const Driver& driver) {
    const auto properties = driver.get_properties<VkPhysicalDeviceExternalMemoryHostPropertiesEXT>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT);
    // If it can't be queried: the smallest page size, since a larger value could reach past the caller's
    // pages.
    return properties.minImportedHostPointerAlignment != 0 ? properties.minImportedHostPointerAlignment
                                                           : 4 * kib;
}

Result<AllocationRecord*> allocate_with_memory_next(Core& core, const Driver& driver,
                                                    AllocationRequest request) {
    ASHLAR_TRY(check_extent(request.size, request.alignment));
    const AllocationOptions& options = request.options;
    if (const auto* info = find_imported_host_pointer(options.memory_next))
        ASHLAR_TRY(apply_host_pointer_limits(driver, *info, request));
    if (const auto* info = find_imported_fd(options.memory_next))
        ASHLAR_TRY(apply_fd_limits(driver, *info, request));
    if (is_opaque_import(options.memory_next) && !options.pool.state) {
        // Only the exporter's type is valid, so there is no fallback:
        // VkMemoryAllocateInfo-allocationSize-01742.
        const MemoryTypes& types = core.settings.types;
        const Candidates ranked =
            types.rank(types.preference(options.intent, request.kind, request.flags()), request.type_bits);
        if (ranked.count != 0) request.type_bits = 1U << *ranked.begin();
    }
    return core.allocate(request);
}

#ifdef _WIN32
int duplicate_fd(int fd) { return fd < 0 ? -1 : _dup(fd); }
void close_fd(int fd) { _close(fd); }
#else
int duplicate_fd(int fd) { return ::fcntl(fd, F_DUPFD_CLOEXEC, 0); }
void close_fd(int fd) { ::close(fd); }
#endif

void close_imported_fd(const void* chain) {
    if (const auto* info = find_imported_fd(chain)) close_fd(info->fd);
}

}  // namespace ashlar::detail
