// The buffers and images of a render graph, which share memory when their passes do not overlap.
#pragma once

#include <ashlar/aliasing_planner.hpp>
#include <ashlar/allocator.hpp>

namespace ashlar {

namespace detail {
struct TransientState;
}

/// Its contents are undefined at the start of `first_pass`, in each frame.
struct TransientResourceInfo {
    /// Exactly one of these is set.
    const VkBufferCreateInfo* buffer = nullptr;
    const VkImageCreateInfo* image = nullptr;
    /// Inclusive. Passes are numbered in submission order.
    std::uint32_t first_pass = 0;
    std::uint32_t last_pass = 0;
    /// Copied. Shown in dumps, and given to VK_EXT_debug_utils.
    const char* name = nullptr;
    /// `record_barriers` transitions an image to this layout. With UNDEFINED the caller does, as in a render
    /// pass, with `stages` as the source stages. A layout of only depth or stencil leaves the other aspect
    /// UNDEFINED.
    VkImageLayout first_layout = VK_IMAGE_LAYOUT_UNDEFINED;
    /// Of all its uses. Narrower masks give narrower barriers, if `record_barriers` gets `queue_flags`.
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkAccessFlags access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    /// It counts the resource's whole size, although its bytes are shared.
    TagRef tag;
};

struct TransientGraph {
    const TransientResourceInfo* resources = nullptr;
    std::size_t resource_count = 0;
    /// Pairs that may be in use together although their passes do not overlap, as on two queues.
    const AliasingConflict* conflicts = nullptr;
    std::size_t conflict_count = 0;
};

/// Refers to elements that something else owns.
template <class T>
struct ArrayView {
    const T* first = nullptr;
    const T* last = nullptr;

    const T* begin() const { return first; }
    const T* end() const { return last; }
    std::size_t size() const { return static_cast<std::size_t>(last - first); }
};

/// The latest user of some bytes of a resource. In the previous frame, that may be the resource itself.
struct TransientPredecessor {
    std::uint32_t resource_index = 0;
    bool is_in_previous_frame = false;
};

struct TransientResource {
    /// One of these is null.
    VkBuffer buffer = VK_NULL_HANDLE;
    VkImage image = VK_NULL_HANDLE;
    /// The allocation that it is bound to, and its range in that allocation.
    AllocationView memory;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    /// Its first use must wait for the last use of each.
    ArrayView<TransientPredecessor> predecessors;
};

/// Lazily allocated attachments count in none of these.
struct TransientUsage {
    std::uint64_t resource_bytes = 0;  ///< The sum of the sizes: the memory needed without aliasing.
    std::uint64_t planned_bytes = 0;
    std::uint64_t allocated_bytes = 0;  ///< More than `planned_bytes` if an earlier graph needed more.
};

struct TransientOptions {
    /// The budget of `AliasingPlanner::improve_plan`, for each memory type of a changed graph.
    std::uint64_t planning_work = default_aliasing_work;
    OverBudget over_budget = OverBudget::spill;
    float priority = default_priority;
    /// Of the shared memory, and of resources that have memory of their own and no tag.
    TagRef tag;
};

/// Owns the resources of one render graph. Any threads may call the const functions at once, while none calls
/// `update_graph` or `clear_graph`. It must not outlive the allocator.
class TransientResources {
public:
    static Result<TransientResources> create(Allocator& allocator, const TransientOptions& options = {});

    /// Creates and binds the resources, and returns true. If `graph` equals the previous one, it only returns
    /// false, without a Vulkan call. Otherwise all handles change: the memory is reused where it is large
    /// enough, and the old resources are destroyed when the clock has passed the work being recorded.
    ///
    /// A graph whose pNext chains have an unknown structure can't be compared, and always counts as changed.
    Result<bool> update_graph(const TransientGraph& graph,
                              SourceLocation call_site = SourceLocation::get_current());
    /// Retires the resources and their memory, so that the next graph allocates only what it needs.
    void clear_graph();

    /// `index` is that in `TransientGraph::resources`. The results are valid until the graph changes.
    const TransientResource& get_resource(std::size_t index) const;
    /// The indices of the resources whose `first_pass` is `pass`.
    ArrayView<std::uint32_t> get_beginning_resources(std::uint32_t pass) const;
    /// Whether the GPU may still use an earlier graph's resources. Then a predecessor in the previous frame
    /// stands for all earlier work.
    bool has_retired_predecessors() const;
    TransientUsage get_usage() const;

    /// Call before each pass, outside a render pass. Orders the resources that begin there after their
    /// predecessors on the same queue, and transitions the images to their `first_layout`.
    ///
    /// `queue_flags` are those of the family of `commands`. Unless they include graphics and compute, the
    /// barriers cover all stages, since a resource's `stages` may be another queue's.
    void record_barriers(VkCommandBuffer commands, std::uint32_t pass, VkQueueFlags queue_flags = 0) const;

private:
    struct StateDeleter {
        void operator()(detail::TransientState* state) const;
    };

    std::unique_ptr<detail::TransientState, StateDeleter> state_;
};

}  // namespace ashlar
