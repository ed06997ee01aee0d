// Allocates or reuses the memory of a planned graph, and creates and retires its resources.
#include <ashlar/transient_resources.hpp>

#include "allocator/aliasing/conflict_graph.hpp"
#include "vulkan_backend/resources/resources.hpp"
#include "vulkan_backend/transient/graph_key.hpp"
#include "vulkan_backend/transient/transient_barriers.hpp"

namespace ashlar {
namespace detail {

/// All that one graph owns.
struct BoundGraph {
    struct Region {
        Allocation owner;  ///< Empty while the previous graph still owns reused memory.
        AllocationView memory;
        std::uint32_t best_types;
    };

    explicit BoundGraph(const HostMemory& host)
        : regions(host), owners(host), resources(host), barriers(host) {}

    HostArray<Region> regions;
    HostArray<Allocation> owners;  ///< By resource.
    HostArray<TransientResource> resources;
    TransientBarriers barriers;
    TransientUsage usage;
};

struct TransientState {
    TransientState(Context& owner, const TransientOptions& transient_options)
        : context(owner), options(transient_options) {}

    Context& context;
    const TransientOptions options;
    GraphKey key{context.get_host()};
    GraphKey next_key{context.get_host()};
    BoundGraph graph{context.get_host()};
    /// The last epoch in which an earlier graph may have used the memory.
    std::optional<Epoch> retirement_epoch;
    bool is_busy = false;
};

namespace {

Status check_transient_graph(const TransientGraph& graph) {
    if (graph.resource_count != 0 && !graph.resources) return make_failure(Error::missing_data, "resources");
    for (std::size_t index = 0; index < graph.resource_count; ++index) {
        const TransientResourceInfo& info = graph.resources[index];
        if ((info.buffer != nullptr) == (info.image != nullptr))
            return make_failure(Error::missing_data, "resources[{}] must set exactly one of buffer and image",
                                index);
        if (info.last_pass < info.first_pass)
            return make_failure(Error::bad_lifetime, "resources[{}] has first_pass {} and last_pass {}",
                                index, info.first_pass, info.last_pass);
        if (info.stages == 0) return make_failure(Error::missing_usage, "resources[{}].stages is 0", index);
        if (info.first_layout == VK_IMAGE_LAYOUT_PREINITIALIZED ||
            info.first_layout == layout_zero_initialized ||
            (info.image && get_transitioned_aspects(info) == 0))
            return make_failure(Error::bad_layout,
                                "resources[{}].first_layout is {}, to which the image can't transition",
                                index, info.first_layout);
    }
    return check_aliasing_conflicts(graph.conflicts, graph.conflict_count, graph.resource_count);
}

/// With `defer`, the destruction waits for the clock whatever `AllocatorOptions::destruction` is.
void retire_graph(Context& context, BoundGraph& graph, bool defer) {
    const auto retire = [&](Allocation& owner) {
        if (owner) static_cast<void>(drop_record(context, *owner.release().record, defer));
    };
    for (Allocation& owner : graph.owners) retire(owner);
    for (BoundGraph::Region& region : graph.regions) retire(region.owner);
    graph = BoundGraph(context.get_host());
}

void retire_current_graph(TransientState& state) {
    retire_graph(state.context, state.graph,
                 state.context.defers_destruction() || state.context.epochs.is_running());
    state.key.invalidate();
}

AllocationOptions make_transient_options(const TransientOptions& transient_options, const char* name) {
    AllocationOptions options;
    options.intent = Intent::target;
    options.over_budget = transient_options.over_budget;
    options.priority = transient_options.priority;
    options.name = name;
    options.tag = transient_options.tag;
    return options;
}

Allocation create_owner(Context& context, AllocationRecord& record) {
    Allocation owner(context, record);
    record.set_state(AllocationRecord::State::live);
    return owner;
}

Status add_region(TransientState& state, BoundGraph& graph, const TransientLayout::Region& region) {
    VkMemoryRequirements requirements = region.requirements;
    for (const BoundGraph::Region& previous : state.graph.regions) {
        const AllocationView& memory = previous.memory;
        const auto has_same_memory = [&](const BoundGraph::Region& other) { return other.memory == memory; };
        if ((previous.best_types & region.best_types) == 0 ||
            (requirements.memoryTypeBits & bit(memory.block().memory_type)) == 0 ||
            std::any_of(graph.regions.begin(), graph.regions.end(), has_same_memory))
            continue;
        if (memory.size() >= region.requirements.size &&
            padding_for(memory.offset(), requirements.alignment) == 0)
            return graph.regions.push_back({{}, memory, region.best_types});
        // Geometric growth, so that dragging a window's edge does not allocate in each frame. The reserve
        // must not cause a spill or a failure.
        const Core& core = state.context.core;
        const Budget budget = core.get_budget(core.settings.types.heap(memory.block().memory_type));
        const std::uint64_t grown_size = (std::min)({memory.size() + memory.size() / 4, budget.headroom() / 2,
                                                     get_max_region_size(core.settings)});
        requirements.size = (std::max)(requirements.size, grown_size);
    }
    // The alignment of a later graph's resources is unknown. Few images need more than this.
    requirements.alignment = (std::max)(requirements.alignment, VkDeviceSize{64 * kib});
    AllocationOptions options = make_transient_options(state.options, "transient resources");
    options.may_alias = true;
    const Result<AllocationRecord*> record =
        allocate_unbound(state.context, make_request(options, {requirements}, ResourceKind::unknown, false));
    ASHLAR_TRY(record);
    return graph.regions.push_back(
        {create_owner(state.context, **record), {state.context, **record}, region.best_types});
}

/// Appends to `graph.owners`.
template <class Info>
Status create_resource(TransientState& state, BoundGraph& graph, const Info& create_info,
                       const TransientResourceInfo& info, const TransientLayout::Range& range) {
    if (range.region_index == TransientLayout::no_region) {
        AllocationOptions options = make_transient_options(state.options, info.name);
        if (info.tag.state) options.tag = info.tag;
        const auto bound = create_bound(state.context, create_info, options, false, ResourceOwner::record);
        ASHLAR_TRY(bound);
        return graph.owners.push_back(create_owner(state.context, *bound->record));
    }
    Result<Allocation> alias =
        create_alias(state.context, graph.regions[range.region_index].memory, create_info, range.offset);
    ASHLAR_TRY(alias);
    ASHLAR_TRY(graph.owners.push_back(std::move(*alias)));
    if (info.name) ASHLAR_TRY(graph.owners.back().set_name(info.name));
    return info.tag.state ? graph.owners.back().set_tag(info.tag) : Status{};
}

Status add_resource(TransientState& state, BoundGraph& graph, const TransientResourceInfo& info,
                    const TransientLayout::Range& range) {
    ASHLAR_TRY(info.buffer ? create_resource(state, graph, *info.buffer, info, range)
                           : create_resource(state, graph, *info.image, info, range));
    const AllocationView& owner = graph.owners.back();
    const bool is_aliased = range.region_index != TransientLayout::no_region;
    const AllocationView memory = is_aliased ? graph.regions[range.region_index].memory : owner;
    const std::uint64_t size = owner.size();
    graph.resources.push_reserved({owner.buffer(), owner.image(), memory, range.offset, size,
                                   graph.barriers.get_predecessors(graph.resources.size())});
    if ((memory.memory_flags() & VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT) != 0) return {};
    graph.usage.resource_bytes += size;
    graph.usage.planned_bytes += is_aliased ? 0 : size;
    graph.usage.allocated_bytes += is_aliased ? 0 : size;
    return {};
}

Status bind_graph(TransientState& state, const TransientGraph& description, BoundGraph& graph) {
    const Result<TransientLayout> layout =
        plan_transient_layout(state.context, description, state.options.planning_work);
    ASHLAR_TRY(layout);
    ASHLAR_TRY(graph.barriers.build(description, *layout));
    ASHLAR_TRY(graph.regions.reserve(layout->regions.size()));
    ASHLAR_TRY(graph.owners.reserve(description.resource_count));
    ASHLAR_TRY(graph.resources.reserve(description.resource_count));
    for (const TransientLayout::Region& region : layout->regions) {
        ASHLAR_TRY(add_region(state, graph, region));
        graph.usage.planned_bytes += region.requirements.size;
        graph.usage.allocated_bytes += graph.regions.back().memory.size();
    }
    for (std::size_t index = 0; index < description.resource_count; ++index)
        ASHLAR_TRY(add_resource(state, graph, description.resources[index], layout->ranges[index]));
    return {};
}

}  // namespace
}  // namespace detail

Result<TransientResources> TransientResources::create(Allocator& allocator, const TransientOptions& options) {
    detail::Context& context = allocator.context();
    ASHLAR_REQUIRE_FUNCTION(context.driver.vk, vkCmdPipelineBarrier);
    TransientResources resources;
    resources.state_.reset(context.get_host().create<detail::TransientState>(context, options));
    if (!resources.state_) return Error::out_of_host_memory;
    return resources;
}

Result<bool> TransientResources::update_graph(const TransientGraph& graph, SourceLocation call_site) {
    detail::TransientState& state = *state_;
    const detail::ReentryGuard guard(state.is_busy);
    ASHLAR_TRY(guard.check("TransientResources::update_graph"));
    ASHLAR_TRY(detail::check_transient_graph(graph));
    ASHLAR_TRY(state.next_key.assign_graph(graph));
    if (state.next_key.matches(state.key)) return false;

    const detail::ScopedValue call_site_scope(detail::ThreadScopes::call_site, call_site);
    detail::BoundGraph next_graph(state.context.get_host());
    if (const Status status = detail::bind_graph(state, graph, next_graph); !status) {
        detail::retire_graph(state.context, next_graph, false);  // The GPU has not used it.
        return status.get_failure();
    }
    for (detail::BoundGraph::Region& region : next_graph.regions) {
        for (detail::BoundGraph::Region& previous : state.graph.regions) {
            if (previous.memory != region.memory) continue;
            region.owner = std::move(previous.owner);
            state.retirement_epoch = state.context.epochs.get_current_epoch();
        }
    }
    detail::retire_current_graph(state);
    state.graph = std::move(next_graph);
    std::swap(state.key, state.next_key);
    return true;
}

void TransientResources::clear_graph() {
    const detail::ReentryGuard guard(state_->is_busy);
    if (!guard.is_nested()) detail::retire_current_graph(*state_);
}

const TransientResource& TransientResources::get_resource(std::size_t index) const {
    return state_->graph.resources[index];
}

ArrayView<std::uint32_t> TransientResources::get_beginning_resources(std::uint32_t pass) const {
    return state_->graph.barriers.get_beginning_resources(pass);
}

bool TransientResources::has_retired_predecessors() const {
    const std::optional<detail::Epoch> epoch = state_->retirement_epoch;
    return epoch && !state_->context.epochs.is_epoch_complete(*epoch);
}

TransientUsage TransientResources::get_usage() const { return state_->graph.usage; }

void TransientResources::record_barriers(VkCommandBuffer commands, std::uint32_t pass,
                                         VkQueueFlags queue_flags) const {
    state_->graph.barriers.record_pass(state_->context.driver.vk, commands, pass, queue_flags,
                                       state_->graph.resources, has_retired_predecessors());
}

void TransientResources::StateDeleter::operator()(detail::TransientState* state) const {
    detail::retire_current_graph(*state);
    state->context.get_host().destroy(state);
}

}  // namespace ashlar
