#pragma once

#include "allocator/blocks/memory_source.hpp"
#include "allocator/common/settings.hpp"
#include "vulkan_backend/device/driver.hpp"
#include "vulkan_backend/memory/event_dispatcher.hpp"

namespace ashlar::detail {

/// VkDeviceMemory: allocating, mapping, and binding to it.
///
/// A block is mapped while its `map_count` is above 0. A bind or a flush may not overlap a map or an unmap of
/// the same memory, so it takes the block's `map_lock`, unless its allocation keeps the block mapped.
class DeviceMemory final : public MemorySource {
public:
    DeviceMemory(const Driver& driver, const Settings& settings, const EventDispatcher& events,
                 const AllocatorOptions& options);

    Status allocate(Block& block, const AllocationRequest* request) override;
    void free(Block& block) override;
    Status map(Block& block, std::uint32_t count) override;
    void unmap(Block& block, std::uint32_t count) override;
    bool unmap_if_unused(Block& block) override;
    HeapBudgets query_budgets() override;

    Status map(const AllocationRecord& record, std::uint32_t count = 1) {
        return record.is_kept_mapped ? Status{} : map(*record.block, count);
    }
    void unmap(const AllocationRecord& record, std::uint32_t count = 1) {
        if (!record.is_kept_mapped) unmap(*record.block, count);
    }

    /// The memory that a Vulkan call accesses: an allocation, or any part of a block.
    struct Target {
        Target(const AllocationRecord& record)
            : block(*record.block), needs_lock(block.is_mappable && !record.is_kept_mapped) {}
        Target(Block& whole_block) : block(whole_block), needs_lock(block.is_mappable) {}

        Block& block;
        bool needs_lock;
    };

    /// Calls `call(memory)`, serialized against vkMapMemory and vkUnmapMemory on that memory.
    template <class Call>
    static ASHLAR_INLINE Status call_synchronized(Target target, const char* function_name,
                                                  const Call& call) {
        if (target.needs_lock) target.block.map_lock.lock();
        const VkResult result = call(target.block.memory);
        if (target.needs_lock) target.block.map_lock.unlock();
        return to_status(result, function_name);
    }

    /// `offset` is in the block.
    ASHLAR_INLINE Status bind(ResourceKind kind, AllocationRecord::Resource resource, Target target,
                              std::uint64_t offset) const {
        const bool is_buffer = kind == ResourceKind::buffer;
        return call_synchronized(
            target, is_buffer ? "vkBindBufferMemory" : "vkBindImageMemory", [&](VkDeviceMemory memory) {
                return is_buffer
                           ? driver_.vk.vkBindBufferMemory(driver_.device, resource.buffer, memory, offset)
                           : driver_.vk.vkBindImageMemory(driver_.device, resource.image, memory, offset);
            });
    }

private:
    /// For a listener. `start_nanoseconds` is from `begin_driver_call`.
    std::uint64_t begin_driver_call() const;
    void end_driver_call(const char* name, const Block& block, std::uint64_t start_nanoseconds,
                         VkResult result) const;
    void notify_block_listeners(EventType type, const Block& block) const;
    void free_memory(const Block& block) const;
    Status map_memory(Block& block) const;
    void unmap_memory(Block& block) const;

    const Driver& driver_;
    const Settings& settings_;
    const EventDispatcher& events_;
    const std::array<VkExternalMemoryHandleTypeFlags, VK_MAX_MEMORY_TYPES> export_types_;
    const bool map_on_demand_;
};

}  // namespace ashlar::detail
