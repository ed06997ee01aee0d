#pragma once

#include <ashlar/allocation.hpp>
#include <ashlar/allocator_options.hpp>
#include <ashlar/detail/xlib_status.hpp>
#include <ashlar/memory_types.hpp>
#include <ashlar/pool.hpp>

#include <memory>

namespace ashlar {

/// Sub-allocates one device's memory. Every call is thread-safe, unless the allocator was created as
/// externally synchronised. It starts no thread, and never waits for the GPU.
///
/// Destroy it when the device is idle, and before the device. What has leaked is then reported and destroyed;
/// the only valid operation on a remaining handle is to drop it.
class Allocator {
public:
    static Result<Allocator> create(const AllocatorOptions& options);
    /// Empty: it can only be assigned to.
    Allocator() = default;
    Allocator(Allocator&& other) noexcept { *this = std::move(other); }
    Allocator& operator=(Allocator&& other) noexcept;
    ~Allocator();
    explicit operator bool() const { return context_ != nullptr; }

    // Resources. One call creates, allocates and binds. `call_site` is for `record_origins`.

    /// A movable resource also gets TRANSFER_SRC and TRANSFER_DST usage.
    Result<Buffer> create_buffer(const VkBufferCreateInfo& info, const AllocationOptions& options = {},
                                 SourceLocation call_site = SourceLocation::get_current());
    /// The planes of a disjoint image share one allocation.
    Result<Image> create_image(const VkImageCreateInfo& info, const AllocationOptions& options = {},
                               SourceLocation call_site = SourceLocation::get_current());

    // Raw memory.

    /// Stating the kind of resource avoids padding for bufferImageGranularity.
    Result<Allocation> allocate(const VkMemoryRequirements& requirements,
                                const AllocationOptions& options = {},
                                ResourceKind kind = ResourceKind::unknown,
                                SourceLocation call_site = SourceLocation::get_current());
    /// Fills `pages[0, count)`, as for sparse binding: all of them, or none.
    Status allocate_pages(const VkMemoryRequirements& requirements, const AllocationOptions& options,
                          Allocation* pages, std::size_t count,
                          SourceLocation call_site = SourceLocation::get_current());
    /// Restores ownership after `Allocation::release`. A second call, as in a double free, fails.
    Result<Allocation> adopt(const ReleasedAllocation& released);

    /// Binds the caller's own resource, after checking that it fits. Use these rather than vkBind*Memory,
    /// which may not overlap a map of the same block. Memory with two or more resources does not move.
    Status bind_buffer(const AllocationView& memory, VkBuffer buffer, std::uint64_t offset = 0);
    Status bind_image(const AllocationView& memory, VkImage image, std::uint64_t offset = 0);
    /// The same for any image that was created with `info`. A handle does not show that an image is disjoint.
    Status bind_image(const AllocationView& memory, VkImage image, const VkImageCreateInfo& info,
                      std::uint64_t offset = 0);
    /// Reports that one of those resources has been destroyed, so that the memory can move again. A move
    /// replaces the bindings with those of its destination: do not report the old resource.
    Status unbind(const AllocationView& memory);

    // Aliasing. Allocate `may_alias` memory for the `merged` requirements, then create the aliases in it.

    Result<VkMemoryRequirements> buffer_requirements(const VkBufferCreateInfo& info);
    Result<VkMemoryRequirements> image_requirements(const VkImageCreateInfo& info);
    static VkMemoryRequirements merged(const VkMemoryRequirements& lhs, const VkMemoryRequirements& rhs);
    /// `memory` neither moves nor is freed while the alias exists. Unless it is `may_alias`, an alias of
    /// another tiling must lie in pages of bufferImageGranularity that `memory` shares with no other
    /// allocation.
    Result<Alias<VkBuffer>> create_buffer_alias(const AllocationView& memory, const VkBufferCreateInfo& info,
                                                std::uint64_t offset = 0,
                                                SourceLocation call_site = SourceLocation::get_current());
    Result<Alias<VkImage>> create_image_alias(const AllocationView& memory, const VkImageCreateInfo& info,
                                              std::uint64_t offset = 0,
                                              SourceLocation call_site = SourceLocation::get_current());

    Result<Pool> create_pool(const PoolOptions& options);

    // Tags.

    /// Copies `name`. If a tag of that name exists, returns it, in time linear in the tag count.
    Result<Tag> create_tag(const char* name);
    /// In order of creation. It takes no lock.
    void for_each_tag(FunctionRef<void(Tag)> visit) const;

    // The clock. Work is numbered from 1: by frame, by fence, or by a timeline semaphore's values.

    /// Call before recording each piece of work: `recording` is its number, and `completed` the last that the
    /// GPU has finished, or 0. Destroys the resources that were waiting for that work, and ages the cached
    /// empty blocks.
    Status advance(std::uint64_t recording, std::uint64_t completed) {
        return advance_timeline(0, recording, completed);
    }
    /// The same for each queue. A dropped resource waits for all timelines, so an idle queue reports the same
    /// number twice.
    Status advance_timeline(std::uint32_t timeline, std::uint64_t recording, std::uint64_t completed);
    /// Destroys all that is pending, so call it when the device is idle or lost. It does not make a ring or a
    /// cache reuse memory that `advance` has yet to report as complete.
    void drain();

    // Committed memory.

    /// Preallocates blocks for `bytes` of such resources, without blocking other threads. The blocks are kept
    /// until they are used or trimmed, or their heap is under pressure. It uses only the best heap, and stays
    /// within its budget unless `over_budget` is `exceed`. If one block fails, the earlier ones are kept.
    Status reserve(std::uint64_t bytes, const AllocationOptions& options = {},
                   ResourceKind kind = ResourceKind::buffer);
    /// Releases all cached ranges and empty blocks.
    void trim();

    // Statistics. Their cost is independent of the allocation count.

    /// Of the memory types in `type_bits`, pools included.
    Usage usage(std::uint32_t type_bits = UINT32_MAX) const;
    History history() const;
    /// With VK_EXT_memory_budget, it queries the driver.
    Budget budget(std::uint32_t heap) const;
    const MemoryTypes& memory_types() const { return *memory_types_; }

    // Inspection. These visit every block.

    /// What the driver has really committed of the lazily allocated memory.
    std::uint64_t lazy_committed_bytes() const;
    /// Visits each block, and after it its allocations by offset. Other threads that allocate or free may
    /// wait meanwhile. The visitors may call the allocator: what they free is not visited later, and what
    /// they allocate may be. Returns `out_of_host_memory` if the walk is incomplete.
    Error walk(FunctionRef<void(const BlockInfo&)> visit_block,
               FunctionRef<void(const AllocationView&)> visit_allocation) const;
    /// Checks the allocator's own records, and in the checked mode the canaries.
    Status validate() const;

    /// For the layers built on the allocator.
    detail::Context& context() const { return *context_; }

private:
    detail::Context* context_ = nullptr;
    const MemoryTypes* memory_types_ = nullptr;  // the context's
};

}  // namespace ashlar
