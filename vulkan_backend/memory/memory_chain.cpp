#include "vulkan_backend/memory/memory_chain.hpp"

#include <algorithm>
#include <cstring>

namespace ashlar::detail {
namespace {

enum class ImportRule : std::uint8_t { never, unless_handle_type_is_zero, always };

struct MemoryStructure {
    std::int32_t type;
    /// Of the members after pNext.
    std::size_t member_bytes;
    ImportRule import_rule = ImportRule::never;
};

constexpr std::size_t pointer_bytes = sizeof(void*);

/// Every structure that extends VkMemoryAllocateInfo. Most are declared only in platform headers, so the
/// sizes are stated here. A 32-bit member before a pointer is padded to `pointer_bytes`.
constexpr MemoryStructure memory_structures[] = {
    {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, 8},
    {VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, 16},
    {VK_STRUCTURE_TYPE_DEDICATED_ALLOCATION_MEMORY_ALLOCATE_INFO_NV, 16},
    {1000460014, 8},  // VkMemoryDedicatedAllocateInfoTensorARM
    {VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT, 4},
    {VK_STRUCTURE_TYPE_MEMORY_OPAQUE_CAPTURE_ADDRESS_ALLOCATE_INFO, 8},
    {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, 4},
    {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO_NV, 4},
    {VK_STRUCTURE_TYPE_EXPORT_MEMORY_WIN32_HANDLE_INFO_KHR, 3 * pointer_bytes},
    {VK_STRUCTURE_TYPE_EXPORT_MEMORY_WIN32_HANDLE_INFO_NV, pointer_bytes + 4},
    {VK_STRUCTURE_TYPE_EXPORT_METAL_OBJECT_CREATE_INFO_EXT, 4},
    {VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, 8, ImportRule::unless_handle_type_is_zero},
    {VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, 2 * pointer_bytes,
     ImportRule::unless_handle_type_is_zero},
    {VK_STRUCTURE_TYPE_IMPORT_MEMORY_WIN32_HANDLE_INFO_KHR, 3 * pointer_bytes,
     ImportRule::unless_handle_type_is_zero},
    {VK_STRUCTURE_TYPE_IMPORT_MEMORY_WIN32_HANDLE_INFO_NV, 2 * pointer_bytes,
     ImportRule::unless_handle_type_is_zero},
    {VK_STRUCTURE_TYPE_IMPORT_MEMORY_ZIRCON_HANDLE_INFO_FUCHSIA, 8, ImportRule::unless_handle_type_is_zero},
    // VkImportMemoryMetalHandleInfoEXT
    {1000602000, 2 * pointer_bytes, ImportRule::unless_handle_type_is_zero},
    {VK_STRUCTURE_TYPE_IMPORT_MEMORY_BUFFER_COLLECTION_FUCHSIA, 12, ImportRule::always},
    {VK_STRUCTURE_TYPE_IMPORT_ANDROID_HARDWARE_BUFFER_INFO_ANDROID, pointer_bytes, ImportRule::always},
    {VK_STRUCTURE_TYPE_IMPORT_METAL_BUFFER_INFO_EXT, pointer_bytes, ImportRule::always},
    {1000529002, pointer_bytes, ImportRule::always},  // VkImportScreenBufferInfoQNX
    {1000452003, pointer_bytes, ImportRule::always},  // VkImportNativeBufferInfoOHOS
};

const MemoryStructure* find_memory_structure(VkStructureType type) {
    for (const MemoryStructure& structure : memory_structures) {
        if (structure.type == type) return &structure;
    }
    return nullptr;
}

/// The first member of an import structure, or 0 if `structure` is null.
VkExternalMemoryHandleTypeFlags get_handle_type(const VkBaseInStructure* structure) {
    VkExternalMemoryHandleTypeFlags handle_type = 0;
    if (structure) std::memcpy(&handle_type, structure + 1, sizeof handle_type);
    return handle_type;
}

}  // namespace

bool is_import(const void* chain) {
    for (const auto* link = static_cast<const VkBaseInStructure*>(chain); link; link = link->pNext) {
        const MemoryStructure* structure = find_memory_structure(link->sType);
        if (!structure || structure->import_rule == ImportRule::never) continue;
        if (structure->import_rule == ImportRule::always || get_handle_type(link) != 0) return true;
    }
    return false;
}

bool is_opaque_import(const void* chain) {
    constexpr VkExternalMemoryHandleTypeFlags opaque_types =
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT | VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_BIT |
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_KMT_BIT;
    const VkExternalMemoryHandleTypeFlags handle_type =
        get_handle_type(find_in_chain(chain, VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR)) |
        get_handle_type(find_in_chain(chain, VK_STRUCTURE_TYPE_IMPORT_MEMORY_WIN32_HANDLE_INFO_KHR));
    return (handle_type & opaque_types) != 0;
}

const VkImportMemoryFdInfoKHR* find_imported_fd(const void* chain) {
    const auto* info =
        find_in_chain<VkImportMemoryFdInfoKHR>(chain, VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR);
    return info && info->handleType != 0 ? info : nullptr;
}

const VkImportMemoryHostPointerInfoEXT* find_imported_host_pointer(const void* chain) {
    const auto* info = find_in_chain<VkImportMemoryHostPointerInfoEXT>(
        chain, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
    return info && info->handleType != 0 ? info : nullptr;
}

MemoryChainCopy::MemoryChainCopy(const void* chain) : head_(chain) {
    const auto* link = static_cast<const VkBaseInStructure*>(chain);
    for (std::size_t index = 0; link && index < nodes_.size(); link = link->pNext, ++index) {
        const MemoryStructure* structure = find_memory_structure(link->sType);
        if (!structure) break;
        std::memcpy(&nodes_[index], link, sizeof *link + structure->member_bytes);
        if (index == 0) {
            head_ = &nodes_[0];
        } else {
            nodes_[index - 1].header.pNext = &nodes_[index].header;
        }
    }
}

Status MemoryChainCopy::replace_members(VkStructureType type, const void* structure, std::size_t size) {
    for (Node& node : nodes_) {
        if (node.header.sType != type) continue;
        std::memcpy(node.members, static_cast<const VkBaseInStructure*>(structure) + 1,
                    size - sizeof node.header);
        return {};
    }
    return make_failure(Error::unknown_structure,
                        "move the structure with sType {} to the front of the chain", type);
}

}  // namespace ashlar::detail
