// The adapter for a peer: a whole allocator, usually from a plug-in.
#pragma once

#include "adapters/adapter_options.hpp"
#include "support/waste_accumulator.hpp"

#include <ashlar/peer.hpp>

#include <utility>

namespace ashlar::tools {

/// A failed call throws a `ResultError`.
class PeerAdapter {
public:
    using Resource = plugin::PeerResource;

    PeerAdapter(const Device& device, const AdapterOptions& options);

    void create(Resource& resource, const VkBufferCreateInfo& info, trace::Intent intent) {
        check_result(peer_->create_buffer(info, static_cast<plugin::PeerIntent>(intent), resource = {}));
    }
    void create(Resource& resource, const VkImageCreateInfo& info, trace::Intent intent) {
        check_result(peer_->create_image(info, static_cast<plugin::PeerIntent>(intent), resource = {}));
    }
    void free(Resource& resource) {
        if (resource) peer_->destroy_resource(std::exchange(resource, {}));
    }
    void end_frame() { peer_->end_frame(); }

    /// VMA's interface has no call that frees empty blocks.
    static void trim() {}
    std::uint64_t defragment();

    MemoryLocation get_location(const Resource& resource) const {
        const plugin::PeerLocation location = peer_->get_location(resource);
        return {location.memory, location.offset};
    }
    MemorySample sample_memory(const BlockTotals& totals) const {
        return totals.to_sample(peer_->get_allocated_bytes());
    }

private:
    static void check_result(VkResult result);

    std::unique_ptr<plugin::Peer> peer_;
};

}  // namespace ashlar::tools
