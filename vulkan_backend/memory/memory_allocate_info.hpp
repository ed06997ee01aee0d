#pragma once

#include <ashlar/detail/block.hpp>

#include "vulkan_backend/memory/memory_chain.hpp"

namespace ashlar::detail {

/// Whether all blocks of `pool`, which may be null, are allocated for capture and replay.
bool is_capture_replay_pool(const PoolState* pool);

/// The argument of one vkAllocateMemory call: the caller's chain, merged with the structures that the block
/// needs.
class MemoryAllocateInfo : public VkMemoryAllocateInfo {
public:
    /// `dedicated_to` is null for a shared block.
    MemoryAllocateInfo(const Driver& driver, Block& block, const AllocationRequest* dedicated_to);
    ~MemoryAllocateInfo();

    /// Completes the chain, and records in the block what the chain says. `export_types` are the memory
    /// type's.
    Status build_chain(VkExternalMemoryHandleTypeFlags export_types);
    /// Call when vkAllocateMemory has succeeded, and so has consumed an imported file descriptor.
    void on_allocated();

private:
    /// Does nothing if the caller's chain has a structure of that type.
    template <class Structure>
    void add_structure(Structure& structure);
    void add_dedicated_info();
    Status add_flags_info();
    void add_export_info(VkExternalMemoryHandleTypeFlags export_types);
    Status prepare_import();

    const Driver& driver_;
    Block& block_;
    const AllocationRequest* const dedicated_to_;
    const void* const caller_chain_;
    MemoryChainCopy chain_copy_;
    VkMemoryDedicatedAllocateInfo dedicated_{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO};
    VkMemoryAllocateFlagsInfo flags_{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO};
    VkMemoryPriorityAllocateInfoEXT priority_{VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT};
    VkExportMemoryAllocateInfo export_{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO};
    // The destructor releases these unless the import has succeeded.
    int duplicated_fd_ = -1;
    bool has_claimed_pool_fd_ = false;
};

}  // namespace ashlar::detail
