#include "vulkan_backend/transient/transient_layout.hpp"

#include "vulkan_backend/resources/resources.hpp"

namespace ashlar::detail {
namespace {

/// A resource that may be aliased, and has no region yet.
struct AliasCandidate {
    std::uint32_t resource_index;
    VkMemoryRequirements requirements;
    std::uint32_t best_types;
    bool is_linear;
};

std::uint32_t find_best_types(const MemoryTypes& types, ResourceKind kind, std::uint32_t type_bits) {
    const Preference preference = types.preference(Intent::target, kind);
    const Candidates ranked = types.rank(preference, type_bits);
    std::uint32_t best_types = 0;
    for (const std::uint8_t type : ranked) {
        if (types.cost(preference, type) == types.cost(preference, ranked.types[0])) best_types |= 1U << type;
    }
    return best_types;
}

class TransientLayoutPlanner {
public:
    TransientLayoutPlanner(const Context& context, const TransientGraph& graph, std::uint64_t work)
        : driver_(context.driver),
          settings_(context.core.settings),
          exported_types_(context.exported_types),
          graph_(graph),
          work_(work) {}

    Result<TransientLayout> plan_layout() {
        ASHLAR_TRY(layout_.ranges.grow_to(graph_.resource_count));
        ASHLAR_TRY(candidates_.reserve(graph_.resource_count));
        ASHLAR_TRY(group_.reserve(graph_.resource_count));
        for (std::uint32_t index = 0; index < graph_.resource_count; ++index) {
            const TransientResourceInfo& resource = graph_.resources[index];
            ASHLAR_TRY(resource.buffer ? add_candidate(index, *resource.buffer)
                                       : add_candidate(index, *resource.image));
        }
        while (!candidates_.empty()) ASHLAR_TRY(plan_region());
        return std::move(layout_);
    }

private:
    /// Adds nothing if the resource needs memory of its own, or of a special kind.
    template <class Info>
    Status add_candidate(std::uint32_t index, const Info& info) {
        using Traits = ResourceTraits<Info>;
        ASHLAR_TRY(check_create_info(driver_, info));
        const ResourceKind kind = Traits::get_kind(info);
        constexpr VkFlags special_flags =
            Traits::protected_flags | Traits::replayable_flags | Traits::disjoint_flags;
        if ((get_create_flags(info) & special_flags) != 0 || kind == ResourceKind::other_image ||
            Traits::is_zero_initialized(info))
            return {};

        const auto probe = driver_.create(info);
        ASHLAR_TRY(probe);
        const Requirements requirements = Traits::get_requirements(driver_, *probe);
        driver_.destroy(kind, Traits::to_resource(*probe));
        VkMemoryRequirements memory = requirements.memory;
        memory.memoryTypeBits &= ~exported_types_;  // vkBindBufferMemory-memory-02726
        // Buffers rank the types as images do, so that both get the same type on unified memory.
        const std::uint32_t best_types = find_best_types(
            settings_.types, kind == ResourceKind::transient_image ? kind : ResourceKind::optimal_image,
            memory.memoryTypeBits);
        if (requirements.requires_dedicated || memory.size > get_max_region_size(settings_) ||
            best_types == 0 || settings_.types.is_lazy(lowest_bit(best_types)))
            return {};
        candidates_.push_reserved(
            {index, memory, best_types, kind == ResourceKind::buffer || kind == ResourceKind::linear_image});
        return {};
    }

    /// Plans the candidates that share a best memory type with the first. Those that end above the maximum
    /// allocation size remain candidates. One is at offset 0, so each call makes progress.
    Status plan_region() {
        TransientLayout::Region region{{0, 1, UINT32_MAX}, UINT32_MAX};
        group_.clear();
        for (const AliasCandidate& candidate : candidates_) {
            if ((region.best_types & candidate.best_types) == 0) continue;
            region.best_types &= candidate.best_types;
            group_.push_reserved(candidate);
        }
        HostArray<AliasingItem> items(settings_.host);
        HostArray<AliasingConflict> conflicts(settings_.host);
        ASHLAR_TRY(list_items(items));
        ASHLAR_TRY(list_conflicts(conflicts));
        Result<AliasingPlanner> planner = AliasingPlanner::create(
            {items.data(), items.size(), conflicts.data(), conflicts.size()}, settings_.host);
        ASHLAR_TRY(planner);
        ASHLAR_TRY(planner->improve_plan(work_));

        for (std::size_t index = 0; index < items.size(); ++index) {
            const AliasingItem& item = items[index];
            const std::uint64_t offset = planner->get_plan().offsets[index];
            if (offset + item.size > get_max_region_size(settings_)) continue;
            layout_.ranges[group_[index].resource_index] = {
                static_cast<std::uint32_t>(layout_.regions.size()), offset, item.size};
            region.requirements = Allocator::merged(
                region.requirements,
                {offset + item.size, item.alignment, group_[index].requirements.memoryTypeBits});
        }
        const auto has_region = [&](const AliasCandidate& candidate) {
            return layout_.ranges[candidate.resource_index].region_index != TransientLayout::no_region;
        };
        candidates_.erase(std::remove_if(candidates_.begin(), candidates_.end(), has_region),
                          candidates_.end());
        return layout_.regions.push_back(region);
    }

    /// If the group has both tilings, each resource gets whole pages of bufferImageGranularity.
    Status list_items(HostArray<AliasingItem>& items) const {
        const auto has_other_tiling = [&](const AliasCandidate& other) {
            return other.is_linear != group_[0].is_linear;
        };
        const std::uint64_t unit =
            std::any_of(group_.begin(), group_.end(), has_other_tiling) ? settings_.granularity : 1;
        ASHLAR_TRY(items.reserve(group_.size()));
        for (const AliasCandidate& candidate : group_) {
            const TransientResourceInfo& resource = graph_.resources[candidate.resource_index];
            items.push_reserved({align_up(candidate.requirements.size, unit),
                                 (std::max)(candidate.requirements.alignment, unit), resource.first_pass,
                                 std::int64_t{resource.last_pass} + 1});
        }
        return {};
    }

    Status list_conflicts(HostArray<AliasingConflict>& conflicts) const {
        HostArray<std::optional<std::uint32_t>> item_indices(settings_.host);
        ASHLAR_TRY(item_indices.grow_to(graph_.resource_count));
        for (std::uint32_t index = 0; index < group_.size(); ++index)
            item_indices[group_[index].resource_index] = index;
        for (std::size_t index = 0; index < graph_.conflict_count; ++index) {
            const std::optional<std::uint32_t> first = item_indices[graph_.conflicts[index].first];
            const std::optional<std::uint32_t> second = item_indices[graph_.conflicts[index].second];
            if (first && second) ASHLAR_TRY(conflicts.push_back({*first, *second}));
        }
        return {};
    }

    const Driver& driver_;
    const Settings& settings_;
    std::uint32_t exported_types_;
    const TransientGraph& graph_;
    std::uint64_t work_;
    TransientLayout layout_{settings_.host};
    HostArray<AliasCandidate> candidates_{settings_.host};
    HostArray<AliasCandidate> group_{settings_.host};
};

}  // namespace

Result<TransientLayout> plan_transient_layout(const Context& context, const TransientGraph& graph,
                                              std::uint64_t work) {
    return TransientLayoutPlanner(context, graph, work).plan_layout();
}

}  // namespace ashlar::detail
