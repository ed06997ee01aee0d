#pragma once

#include "replay/replay.hpp"
#include "replay/verifier.hpp"

#include <ashlar/residency.hpp>

namespace ashlar::tools {

/// Plays events one at a time. When it verifies or moves resources it runs as an engine does, with two frames
/// in flight and destruction deferred. Otherwise the device gets no work, and a free takes effect at once.
class Replayer {
public:
    Replayer(const Device& device, const ReplayOptions& options);
    Replayer(const Replayer&) = delete;
    Replayer& operator=(const Replayer&) = delete;
    ~Replayer();

    /// No two allocations have the same `line`.
    void play(const trace::Event& event, std::uint64_t line);
    /// Checks what is still live, and waits for the device. The report lacks the validation errors.
    ReplayReport finish();

    const Resource& get_resource(std::uint32_t slot) const { return resources_.at(slot); }
    const Allocator& get_allocator() const { return allocator_; }

private:
    Allocator make_allocator(const ReplayOptions& options);
    void allocate(const trace::Event& event, std::uint64_t line);
    void free(const trace::Event& event);
    void use(const trace::Event& event);
    void sample_usage(WasteAccumulator& accumulator, double weight);
    void sample_events();
    void begin_frame();
    void end_frame();

    const Device& device_;
    ReplayReport report_;
    std::uint64_t memory_object_count_ = 0;
    std::uint64_t live_bytes_ = 0;         ///< By the trace's sizes.
    std::uint64_t driver_live_bytes_ = 0;  ///< The same resources, by the driver's sizes.
    WasteAccumulator by_frame_;
    WasteAccumulator by_event_;  ///< Only until a frame ends with something live.
    std::uint64_t sampled_events_ = 0;
    bool is_at_frame_end_ = false;
    std::uint64_t frame_ = 0;
    std::uint64_t freed_in_frame_ = 0;  ///< Bytes, with at least a page for each resource.

    std::optional<Verifier> verifier_;
    std::optional<FrameQueue> queue_;
    Allocator allocator_;
    ResourceFactory factory_;
    std::optional<Defragmenter> defragmenter_;
    std::optional<Residency> residency_;
    std::vector<Resource> resources_;
};

}  // namespace ashlar::tools
