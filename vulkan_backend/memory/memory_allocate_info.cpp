#include "vulkan_backend/memory/memory_allocate_info.hpp"

#include "vulkan_backend/device/resource_traits.hpp"
#include "vulkan_backend/memory/memory_import.hpp"

namespace ashlar::detail {
namespace {

const void* get_caller_chain(const Block& block, const AllocationRequest* dedicated_to) {
    if (dedicated_to && dedicated_to->options.memory_next) return dedicated_to->options.memory_next;
    return block.pool ? block.pool->options.memory_next : nullptr;
}

const VkMemoryAllocateFlagsInfo* find_flags_info(const void* chain) {
    return find_in_chain<VkMemoryAllocateFlagsInfo>(chain, VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
}

}  // namespace

bool is_capture_replay_pool(const PoolState* pool) {
    const VkMemoryAllocateFlagsInfo* info = pool ? find_flags_info(pool->options.memory_next) : nullptr;
    return info && (info->flags & VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_CAPTURE_REPLAY_BIT) != 0;
}

MemoryAllocateInfo::MemoryAllocateInfo(const Driver& driver, Block& block,
                                       const AllocationRequest* dedicated_to)
    : VkMemoryAllocateInfo{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, block.size, block.type},
      driver_(driver),
      block_(block),
      dedicated_to_(dedicated_to),
      caller_chain_(get_caller_chain(block, dedicated_to)),
      chain_copy_(caller_chain_) {
    pNext = chain_copy_.get_head();
}

MemoryAllocateInfo::~MemoryAllocateInfo() {
    if (duplicated_fd_ >= 0) close_fd(duplicated_fd_);
    if (has_claimed_pool_fd_) block_.pool->has_imported_fd = false;
}

void MemoryAllocateInfo::on_allocated() {
    duplicated_fd_ = -1;
    has_claimed_pool_fd_ = false;
}

template <class Structure>
void MemoryAllocateInfo::add_structure(Structure& structure) {
    if (!find_in_chain(caller_chain_, structure.sType)) structure.pNext = std::exchange(pNext, &structure);
}

Status MemoryAllocateInfo::build_chain(VkExternalMemoryHandleTypeFlags export_types) {
    add_dedicated_info();
    ASHLAR_TRY(add_flags_info());
    priority_.priority = block_.priority;
    if (driver_.features.memory_priority) add_structure(priority_);
    add_export_info(export_types);
    block_.is_external = caller_chain_ || block_.export_types != 0;
    return prepare_import();
}

void MemoryAllocateInfo::add_dedicated_info() {
    if (const auto* caller_info =
            find_in_chain<VkMemoryDedicatedAllocateInfo>(caller_chain_, dedicated_.sType)) {
        block_.is_tied_to_resource = caller_info->buffer || caller_info->image;
        return;
    }
    // VkMemoryAllocateInfo-pNext-02806
    const bool is_host_pointer =
        find_in_chain(caller_chain_, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
    if (!dedicated_to_ || is_host_pointer || !driver_.vk.vkGetBufferMemoryRequirements2) return;

    // A dedicated import needs a dedicated export, which only the caller knows of. The converse is not
    // required. VkMemoryDedicatedAllocateInfo-image-01878, VkMemoryDedicatedAllocateInfo-buffer-01879
    const AllocationOptions& options = dedicated_to_->options;
    const bool is_allowed =
        !options.may_alias && (options.dedicated == Dedicated::always || !is_opaque_import(caller_chain_));
    if (!is_allowed && !dedicated_to_->requires_dedicated) return;
    if (dedicated_to_->kind == ResourceKind::buffer) {
        dedicated_.buffer = dedicated_to_->resource.buffer;
    } else {
        dedicated_.image = dedicated_to_->resource.image;
    }
    block_.is_tied_to_resource = dedicated_.buffer || dedicated_.image;
    if (block_.is_tied_to_resource) add_structure(dedicated_);
}

Status MemoryAllocateInfo::add_flags_info() {
    // A buffer with a device address may be bound to any block that is not dedicated to an image
    // (vkBindBufferMemory-bufferDeviceAddress-03339).
    const bool has_addresses = driver_.features.buffer_device_address;
    if (has_addresses && !dedicated_.image) flags_.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
    if (dedicated_to_ && dedicated_to_->is_replayable) {
        if (!has_addresses)
            return make_failure(Error::feature_not_enabled,
                                "a CAPTURE_REPLAY create flag needs Features::buffer_device_address");
        flags_.flags |= capture_replay_allocate_flags;
    }
    // Imported memory keeps the exporter's contents: VkMemoryAllocateFlagsInfo-flags-10760.
    if (dedicated_to_ && dedicated_to_->is_zero_initialized && !is_import(caller_chain_)) {
        // VkMemoryAllocateFlagsInfo-flags-10761
        if ((dedicated_to_->required_flags & VK_MEMORY_PROPERTY_PROTECTED_BIT) != 0)
            return make_failure(Error::bad_layout,
                                "initialLayout of a protected image can't be ZERO_INITIALIZED");
        flags_.flags |= memory_allocate_zero_initialize;
    }

    if (const VkMemoryAllocateFlagsInfo* caller_info = find_flags_info(caller_chain_)) {
        flags_.flags |= caller_info->flags;
        flags_.deviceMask = caller_info->deviceMask;
        if (flags_.flags != caller_info->flags) ASHLAR_TRY(chain_copy_.replace_structure(flags_));
    } else if (flags_.flags != 0) {
        add_structure(flags_);
    }
    block_.allocate_flags = flags_.flags;
    return {};
}

void MemoryAllocateInfo::add_export_info(VkExternalMemoryHandleTypeFlags export_types) {
    if (block_.pool) export_types |= block_.pool->options.export_types;
    if (dedicated_to_) export_types |= dedicated_to_->options.export_types;
    export_.handleTypes = export_types;
    if (export_types != 0) add_structure(export_);
    const auto* caller_info = find_in_chain<VkExportMemoryAllocateInfo>(caller_chain_, export_.sType);
    block_.export_types = caller_info ? caller_info->handleTypes : export_types;
}

Status MemoryAllocateInfo::prepare_import() {
    // A request's size is rounded already, but a pool's block size is exact:
    // VkMemoryAllocateInfo-allocationSize-01745.
    if (find_imported_host_pointer(caller_chain_) &&
        padding_for(allocationSize, get_host_pointer_alignment(driver_)) != 0)
        return make_failure(Error::bad_alignment,
                            "the block size, {}, is not a multiple of minImportedHostPointerAlignment, {}",
                            allocationSize, get_host_pointer_alignment(driver_));

    const VkImportMemoryFdInfoKHR* caller_info = find_imported_fd(caller_chain_);
    if (!caller_info) return {};
    if (!dedicated_to_ || !dedicated_to_->options.memory_next) {
        // The first block of a pool consumes the descriptor, whose number may then be reused for another
        // file.
        has_claimed_pool_fd_ = !block_.pool->has_imported_fd.exchange(true);
        if (!has_claimed_pool_fd_)
            return make_failure(Error::pool_full, "the pool's first block has consumed fd {}",
                                caller_info->fd);
        return {};
    }
    VkImportMemoryFdInfoKHR duplicate = *caller_info;
    duplicate.fd = duplicated_fd_ = duplicate_fd(caller_info->fd);
    if (duplicate.fd < 0)
        return make_failure(Error::invalid_external_handle,
                            "fd {} is not open, or the process has no free descriptor", caller_info->fd);
    return chain_copy_.replace_structure(duplicate);
}

}  // namespace ashlar::detail
