// Reads and copies the caller's chain for VkMemoryAllocateInfo::pNext.
#pragma once

#include "vulkan_backend/device/driver.hpp"

namespace ashlar::detail {

/// Whether `chain` imports memory.
bool is_import(const void* chain);
/// Whether `chain` imports a handle whose size, memory type and dedication must equal the exporter's.
bool is_opaque_import(const void* chain);
/// Null unless `chain` imports a file descriptor.
const VkImportMemoryFdInfoKHR* find_imported_fd(const void* chain);
/// Null unless `chain` imports a host pointer.
const VkImportMemoryHostPointerInfoEXT* find_imported_host_pointer(const void* chain);

/// A chain that may be edited. It copies the caller's structures up to the first of an unknown type, whose
/// size is unknown too, and links to that one.
class MemoryChainCopy {
public:
    explicit MemoryChainCopy(const void* chain);
    MemoryChainCopy(const MemoryChainCopy&) = delete;
    MemoryChainCopy& operator=(const MemoryChainCopy&) = delete;

    const void* get_head() const { return head_; }
    /// Overwrites the members of the copy that has `structure.sType`. Fails if there is no such copy.
    template <class Structure>
    Status replace_structure(const Structure& structure) {
        static_assert(sizeof structure <= sizeof(Node));
        return replace_members(structure.sType, &structure, sizeof structure);
    }

private:
    struct Node {
        VkBaseInStructure header;
        std::uint64_t members[3];
    };

    Status replace_members(VkStructureType type, const void* structure, std::size_t size);

    std::array<Node, 24> nodes_{};  // more than there are known types
    const void* head_;
};

}  // namespace ashlar::detail
