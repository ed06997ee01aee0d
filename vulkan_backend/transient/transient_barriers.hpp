#pragma once

#include "vulkan_backend/transient/transient_layout.hpp"

namespace ashlar::detail {

/// The aspects of `info.image` that can be in `info.first_layout`.
VkImageAspectFlags get_transitioned_aspects(const TransientResourceInfo& info);

/// The predecessors of each resource of a graph, and the barriers that follow from them.
class TransientBarriers {
public:
    explicit TransientBarriers(const HostMemory& host)
        : host_(host), order_(host), entries_(host), predecessors_(host) {}

    Status build(const TransientGraph& graph, const TransientLayout& layout);

    ArrayView<std::uint32_t> get_beginning_resources(std::uint32_t pass) const;
    ArrayView<TransientPredecessor> get_predecessors(std::size_t index) const;
    void record_pass(const Functions& vk, VkCommandBuffer commands, std::uint32_t pass,
                     VkQueueFlags queue_flags, const HostArray<TransientResource>& resources,
                     bool has_retired_predecessors) const;

private:
    struct Entry {
        std::uint32_t first_pass;
        VkPipelineStageFlags stages;
        VkAccessFlags access;
        VkImageLayout first_layout;  ///< UNDEFINED if there is no transition.
        VkImageAspectFlags aspects;
        std::size_t predecessors_begin;
        std::size_t predecessors_end;
    };

    Status find_predecessors(const TransientLayout& layout);

    HostMemory host_;
    HostArray<std::uint32_t> order_;  ///< Resource indices, sorted by first pass.
    HostArray<Entry> entries_;        ///< By resource.
    HostArray<TransientPredecessor> predecessors_;
};

}  // namespace ashlar::detail
