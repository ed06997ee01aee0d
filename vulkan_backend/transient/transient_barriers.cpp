#include "vulkan_backend/transient/transient_barriers.hpp"

#include "vulkan_backend/device/barrier_recorder.hpp"
#include "vulkan_backend/device/create_infos.hpp"

namespace ashlar::detail {

VkImageAspectFlags get_transitioned_aspects(const TransientResourceInfo& info) {
    // COLOR also stands for all planes of a multi-planar image.
    return get_aspects(info.image->format) & get_layout_aspects(info.first_layout);
}

Status TransientBarriers::build(const TransientGraph& graph, const TransientLayout& layout) {
    ASHLAR_TRY(order_.reserve(graph.resource_count));
    ASHLAR_TRY(entries_.reserve(graph.resource_count));
    for (std::uint32_t index = 0; index < graph.resource_count; ++index) {
        const TransientResourceInfo& info = graph.resources[index];
        order_.push_reserved(index);
        entries_.push_reserved({info.first_pass, info.stages, info.access,
                                info.image ? info.first_layout : VK_IMAGE_LAYOUT_UNDEFINED,
                                info.image ? get_transitioned_aspects(info) : 0, 0, 0});
    }
    std::sort(order_.begin(), order_.end(), [&](std::uint32_t lhs, std::uint32_t rhs) {
        return std::pair(entries_[lhs].first_pass, lhs) < std::pair(entries_[rhs].first_pass, rhs);
    });
    return find_predecessors(layout);
}

/// Divides the memory at each resource's ends, and tracks the latest user of each piece through two frames.
Status TransientBarriers::find_predecessors(const TransientLayout& layout) {
    using Address = std::pair<std::size_t, std::uint64_t>;  // an allocation, and an offset in it
    const auto get_addresses = [&](std::uint32_t index) -> std::pair<Address, Address> {
        const TransientLayout::Range& range = layout.ranges[index];
        if (range.region_index != TransientLayout::no_region)
            return {{range.region_index, range.offset},
                    {range.region_index, range.offset + range.padded_size}};
        return {{layout.regions.size() + index, 0}, {layout.regions.size() + index, 1}};
    };
    HostArray<Address> boundaries(host_);
    ASHLAR_TRY(boundaries.reserve(2 * order_.size()));
    for (const std::uint32_t index : order_) {
        boundaries.push_reserved(get_addresses(index).first);
        boundaries.push_reserved(get_addresses(index).second);
    }
    std::sort(boundaries.begin(), boundaries.end());
    boundaries.erase(std::unique(boundaries.begin(), boundaries.end()), boundaries.end());

    HostArray<std::uint32_t> latest_users(host_);
    ASHLAR_TRY(latest_users.grow_to(boundaries.size()));
    const auto get_pieces = [&](std::uint32_t index) {
        const auto find_piece = [&](const Address& address) {
            return latest_users.begin() +
                   (std::lower_bound(boundaries.begin(), boundaries.end(), address) - boundaries.begin());
        };
        return std::pair(find_piece(get_addresses(index).first), find_piece(get_addresses(index).second));
    };
    for (const std::uint32_t index : order_) {
        const auto [first, last] = get_pieces(index);
        std::fill(first, last, index);
    }
    for (const std::uint32_t index : order_) {
        const auto [first, last] = get_pieces(index);
        Entry& entry = entries_[index];
        entry.predecessors_begin = predecessors_.size();
        std::sort(first, last);
        for (const std::uint32_t user : ArrayView<std::uint32_t>{first, std::unique(first, last)})
            ASHLAR_TRY(predecessors_.push_back({user, entries_[user].first_pass >= entry.first_pass}));
        entry.predecessors_end = predecessors_.size();
        std::fill(first, last, index);
    }
    return {};
}

ArrayView<std::uint32_t> TransientBarriers::get_beginning_resources(std::uint32_t pass) const {
    const auto is_earlier = [&](std::uint32_t index) { return entries_[index].first_pass < pass; };
    const auto is_in_pass = [&](std::uint32_t index) { return entries_[index].first_pass == pass; };
    const std::uint32_t* const first = std::partition_point(order_.begin(), order_.end(), is_earlier);
    return {first, std::partition_point(first, order_.end(), is_in_pass)};
}

ArrayView<TransientPredecessor> TransientBarriers::get_predecessors(std::size_t index) const {
    return {predecessors_.data() + entries_[index].predecessors_begin,
            predecessors_.data() + entries_[index].predecessors_end};
}

void TransientBarriers::record_pass(const Functions& vk, VkCommandBuffer commands, std::uint32_t pass,
                                    VkQueueFlags queue_flags, const HostArray<TransientResource>& resources,
                                    bool has_retired_predecessors) const {
    // vkCmdPipelineBarrier-srcStageMask-06461 and -dstStageMask-06462
    const bool supports_all_stages = (~queue_flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) == 0;
    // Batches on the stack keep this const and free of allocations.
    std::array<VkImageMemoryBarrier, 32> transitions;
    const ArrayView<std::uint32_t> indices = get_beginning_resources(pass);
    for (const std::uint32_t* next = indices.begin(); next != indices.end();) {
        // A global barrier, since that of a resource would not cover the rest of its predecessors.
        VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER};
        VkPipelineStageFlags source_stages = 0;
        VkPipelineStageFlags destination_stages = 0;
        std::uint32_t transition_count = 0;
        for (; next != indices.end() && transition_count < transitions.size(); ++next) {
            const Entry& entry = entries_[*next];
            for (const auto& [index, is_in_previous_frame] : get_predecessors(*next)) {
                const bool is_unknown =
                    !supports_all_stages || (is_in_previous_frame && has_retired_predecessors);
                source_stages |=
                    is_unknown ? VkFlags{VK_PIPELINE_STAGE_ALL_COMMANDS_BIT} : entries_[index].stages;
                barrier.srcAccessMask |=
                    is_unknown ? VkFlags{VK_ACCESS_MEMORY_WRITE_BIT} : entries_[index].access;
            }
            destination_stages |=
                supports_all_stages ? entry.stages : VkFlags{VK_PIPELINE_STAGE_ALL_COMMANDS_BIT};
            barrier.dstAccessMask |= supports_all_stages
                                         ? entry.access
                                         : VkFlags{VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
            if (entry.first_layout == VK_IMAGE_LAYOUT_UNDEFINED) continue;
            transitions[transition_count++] =
                make_layout_barrier(resources[*next].image,
                                    {entry.aspects, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS},
                                    VK_IMAGE_LAYOUT_UNDEFINED, entry.first_layout);
        }
        for (std::uint32_t index = 0; index < transition_count; ++index) {
            transitions[index].srcAccessMask = barrier.srcAccessMask;
            transitions[index].dstAccessMask = barrier.dstAccessMask;
        }
        vk.vkCmdPipelineBarrier(commands, source_stages, destination_stages, 0, 1, &barrier, 0, nullptr,
                                transition_count, transitions.data());
    }
}

}  // namespace ashlar::detail
