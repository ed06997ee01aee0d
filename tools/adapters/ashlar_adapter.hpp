// The adapter for Ashlar's native API.
#pragma once

#include "adapters/adapter_options.hpp"
#include "device/allocator_options.hpp"
#include "replay/resource.hpp"
#include "support/unwrap.hpp"
#include "support/waste_accumulator.hpp"

#include <ashlar/ashlar.hpp>
#include <ashlar/buddy.hpp>
#include <ashlar/linear.hpp>

namespace ashlar::tools {

class AshlarAdapter {
public:
    using Resource = Allocation;
    static constexpr bool has_buddy_pools = true;

    explicit AshlarAdapter(const Device& device, const AdapterOptions& options = {})
        : is_movable_(options.movable) {
        AllocatorOptions allocator_options = make_allocator_options(device);
        allocator_options.host_callbacks = options.host_callbacks;
        Policy& policy = allocator_options.policy = options.policy;
        policy.algorithm = options.algorithm;
        policy.max_block_size = options.block_size;
        policy.time_source = options.time_source;
        for (std::uint32_t heap = 0; heap < device.memory.memoryHeapCount; ++heap)
            policy.heap_limits[heap] = options.get_heap_limit(device, heap);
        allocator = unwrap_result(Allocator::create(allocator_options), "creating the allocator");
        if (options.pool != PoolKind::none)
            pool_ = unwrap_result(allocator.create_pool(make_pool_options(options.pool)));
        for (std::size_t index = 0; index < requests_.size(); ++index) {
            requests_[index] = {.intent = to_library_intent(static_cast<trace::Intent>(index)),
                                .movable = options.movable,
                                .move_despite = {.mapping = options.movable},
                                .dedicated = options.dedicated,
                                .search = options.search,
                                .pool = pool_};
        }
    }

    void create(Resource& resource, const VkBufferCreateInfo& info, trace::Intent intent) {
        resource = unwrap_result(allocator.create_buffer(info, get_request(intent)));
    }
    void create(Resource& resource, const VkImageCreateInfo& info, trace::Intent intent) {
        Result<Image> image = allocator.create_image(info, get_request(intent));
        if (is_movable_ && image) unwrap_result(image->set_layout(VK_IMAGE_LAYOUT_GENERAL));
        resource = unwrap_result(std::move(image));
    }
    /// Ashlar's default search is already its fastest.
    void allocate(Resource& resource, const VkMemoryRequirements& requirements, bool /*use_min_time*/) {
        resource = unwrap_result(allocator.allocate(requirements, get_request(trace::Intent::gpu)));
    }
    /// Allocates the memory for the resource of `event`, but creates no resource.
    void allocate_without_resource(Resource& resource, const trace::Event& event) {
        const ResourceKind kind = event.kind == trace::Kind::buffer  ? ResourceKind::buffer
                                  : event.kind == trace::Kind::image ? ResourceKind::optimal_image
                                                                     : ResourceKind::linear_image;
        resource = unwrap_result(allocator.allocate({event.size, event.alignment, all_memory_types},
                                                    get_request(event.intent), kind));
    }
    static void destroy_buffer(Resource& resource) { resource.reset(); }
    static void destroy_image(Resource& resource) { resource.reset(); }
    static void free(Resource& resource) { resource.reset(); }

    void end_frame() {
        ++frame_;
        unwrap_result(allocator.advance(frame_ + 1, frame_));
    }

    void reserve(std::uint64_t bytes, trace::Intent intent) {
        unwrap_result(allocator.reserve(bytes, get_request(intent)));
    }

    void trim() { allocator.trim(); }
    std::uint64_t defragment() { return defragment_fully(*this); }

    static MemoryLocation get_location(const Resource& resource) {
        return {resource.memory(), resource.offset()};
    }

    MemorySample sample_memory(const BlockTotals& totals) const {
        const Usage usage = allocator.usage();
        return {.committed = totals.committed_bytes,
                .live = totals.live_bytes,
                .rounding = usage.rounding_bytes,
                .holes = usage.hole_bytes,
                .cached = usage.cached_bytes,
                .empty_blocks = usage.empty_block_bytes};
    }

    const Pool& get_pool() const { return pool_; }
    const AllocationOptions& get_request(trace::Intent intent) const {
        return requests_[static_cast<std::size_t>(intent)];
    }

    /// One run of defragmentation, in which every move counts as copied.
    class Compaction {
    public:
        Compaction(AshlarAdapter& adapter, std::uint32_t max_moves)
            : compactor_(unwrap_result(Compactor::create(adapter.allocator))),
              limits_{.max_moves = max_moves} {}

        void begin_pass() { unwrap_result(compactor_.begin_pass(limits_)); }
        /// Whether another pass is needed.
        bool end_pass() {
            unwrap_result(compactor_.end_pass());
            return !compactor_.is_done();
        }
        /// Ends the run, and returns the bytes moved.
        std::uint64_t finish() { return compactor_.totals().moved_bytes; }

    private:
        Compactor compactor_;
        MoveLimits limits_;
    };

    Allocator allocator;

private:
    static PoolOptions make_pool_options(PoolKind kind) {
        if (kind == PoolKind::ring)
            return {.memory_type = pool_memory_type,
                    .algorithm = linear_algorithm,
                    .block_size = ring_bytes,
                    .max_blocks = 1};
        return {.memory_type = pool_memory_type,
                .algorithm = kind == PoolKind::buddy ? buddy_algorithm : Algorithm{}};
    }

    bool is_movable_;
    Pool pool_;
    std::array<AllocationOptions, trace::intent_names.size()> requests_;
    std::uint64_t frame_ = 0;
};

}  // namespace ashlar::tools
