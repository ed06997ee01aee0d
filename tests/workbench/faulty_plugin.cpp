// A plug-in with the defect that the environment variable FAULT names.
#include <ashlar/peer.hpp>
#include <ashlar/plugin.hpp>

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string_view>

namespace {

bool has_fault(std::string_view name) {
    static const char* const fault = std::getenv("FAULT");
    return fault && name == fault;
}

class LowestIdFit final : public ashlar::IndexedPlacement {
public:
    explicit LowestIdFit(const ashlar::HostMemory& host) : IndexedPlacement(host) {
        if (has_fault("constructor-exception")) throw std::runtime_error("no index");
    }

    ashlar::Result<ashlar::SpanId> add_span(std::uint64_t size) override {
        return IndexedPlacement::add_span(
            has_fault("bounds") && size != 0 && size < ashlar::max_span_size ? size + 1 : size);
    }

private:
    void insert_hole(const ashlar::Hole& hole) override { holes_.emplace(hole.id, hole); }
    void erase_hole(const ashlar::Hole& hole) override {
        if (!has_fault("stale")) holes_.erase(hole.id);
    }
    std::optional<ashlar::Hole> find_hole(const ashlar::Request& request) override {
        if (holes_.size() >= 2 && has_fault("crash")) std::raise(SIGSEGV);
        if (holes_.size() >= 2 && has_fault("exception")) throw std::runtime_error("two holes");
        if (holes_.size() >= 2 && has_fault("integer-exception")) throw 2;
        if (holes_.size() >= 2 && has_fault("exit")) std::_Exit(0);
        if (holes_.size() >= 2 && has_fault("timeout"))
            std::raise(SIGPROF);  // as the timer does, without the wait
        if (holes_.size() >= 2 && has_fault("blocked") && alarm(0) != 0) std::raise(SIGALRM);
        for (const auto& [id, hole] : holes_) {
            if (can_place(hole, request)) return hole;
        }
        return std::nullopt;
    }

    std::map<std::uint32_t, ashlar::Hole> holes_;
};

/// Reports each range at offset 0.
class OverlappingFit final : public ashlar::detail::ListedPlacement {
public:
    explicit OverlappingFit(const ashlar::HostMemory& host) : ListedPlacement(host) {}

    ashlar::Result<ashlar::Range> allocate(const ashlar::Request& request) override {
        ASHLAR_TRY(ashlar::check_extent(request.size, request.alignment));
        ASHLAR_TRY(ensure_spare_nodes(2));
        const Index hole =
            scan({request.size, request.alignment, nullptr, ashlar::Search::thorough}, request.size);
        if (hole == nil) return ashlar::Error::no_space;
        ashlar::Range range = place(hole, ashlar::align_up(nodes_[hole].offset, request.alignment), request);
        range.offset = 0;
        return range;
    }
    ashlar::Result<std::uint64_t> free(ashlar::RangeId id) override {
        if (!is_live(id)) return ashlar::Error::not_allocated;
        const std::uint64_t size = size_of(node_of(id));
        merge_and_file(node_of(id));
        return size;
    }
};

/// Reports each resource at offset 0 of one memory object.
class OverlappingPeer final : public ashlar::plugin::Peer {
public:
    explicit OverlappingPeer(const ashlar::plugin::PeerOptions& options) {
        const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, 64 * ashlar::mib};
        reinterpret_cast<PFN_vkAllocateMemory>(options.get_device_proc_addr(
            options.device, "vkAllocateMemory"))(options.device, &info, nullptr, &memory_);
    }

    VkResult create_buffer(const VkBufferCreateInfo&, ashlar::plugin::PeerIntent,
                           ashlar::plugin::PeerResource& resource) override {
        resource.allocation = this;
        return VK_SUCCESS;
    }
    VkResult create_image(const VkImageCreateInfo&, ashlar::plugin::PeerIntent,
                          ashlar::plugin::PeerResource&) override {
        return VK_ERROR_FEATURE_NOT_PRESENT;
    }
    void destroy_resource(const ashlar::plugin::PeerResource&) override {}
    ashlar::plugin::PeerLocation get_location(const ashlar::plugin::PeerResource&) const override {
        return {memory_, 0};
    }
    std::uint64_t get_allocated_bytes() const override { return 0; }

private:
    VkDeviceMemory memory_ = VK_NULL_HANDLE;
};

VkResult create_overlapping_peer(const ashlar::plugin::PeerOptions& options,
                                 std::unique_ptr<ashlar::plugin::Peer>& peer) {
    if (has_fault("peer-exception")) throw std::runtime_error("no pool");
    if (has_fault("peer-failure")) return VK_ERROR_OUT_OF_HOST_MEMORY;
    peer = std::make_unique<OverlappingPeer>(options);
    return VK_SUCCESS;
}

}  // namespace

extern "C" const ashlar::plugin::Descriptor* ashlar_get_plugin_descriptor() {
    static const ashlar::Algorithm algorithm = has_fault("overlap")
                                                   ? ashlar::Algorithm::of<OverlappingFit>("faulty")
                                                   : ashlar::Algorithm::of<LowestIdFit>("faulty");
    static const ashlar::plugin::PeerFactory peer{create_overlapping_peer};
    static ashlar::plugin::Descriptor descriptor = ashlar::plugin::describe_algorithm(algorithm);
    if (has_fault("peer-overlap") || has_fault("peer-exception") || has_fault("peer-failure"))
        descriptor = {.name = "faulty", .peer = &peer};
    if (has_fault("version")) descriptor.version = "0.0";
    if (has_fault("duplicate-name")) descriptor.name = "tlsf";
    if (has_fault("invalid-name")) descriptor.name = "a,b";
    return &descriptor;
}
