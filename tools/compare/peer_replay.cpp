#include "compare/peer_replay.hpp"

#include "adapters/metered_device.hpp"
#include "adapters/peer_adapter.hpp"
#include "compare/allocation_tracker.hpp"
#include "replay/verifier.hpp"

namespace ashlar::tools::compare {
namespace {

class PeerReplayer {
public:
    PeerReplayer(const Device& device, const AllocatorConfiguration& configuration,
                 const ReplayOptions& options)
        : verifier_(options.verify ? std::make_unique<Verifier>(device) : nullptr),
          device_(device, &blocks_, compute_object_limit(device, options)),
          image_limits_(device),
          tracker_(blocks_, device, configuration.plugin != nullptr),
          adapter_(device_, configuration.options) {}
    PeerReplayer(const PeerReplayer&) = delete;
    PeerReplayer& operator=(const PeerReplayer&) = delete;
    ~PeerReplayer() {
        device_.vk.vkDeviceWaitIdle(device_.device);
        for (Slot& slot : slots_) adapter_.free(slot.handles);
    }

    void play(const trace::Event& event, std::uint64_t line) {
        ++report_.events;
        if (event.op == trace::Op::allocate) allocate(event, line);
        if (event.op == trace::Op::free && slots_[event.slot].handles) free(event);
        is_at_frame_end_ = event.op == trace::Op::frame;
        if (is_at_frame_end_) {
            adapter_.end_frame();
            ++report_.frames;
            sample_memory(by_frame_);
        }
        if (!by_frame_.has_live_bytes()) sample_memory(by_event_);
    }

    ReplayReport finish() {
        const bool has_nonempty_frame = by_frame_.has_live_bytes();
        if (!is_at_frame_end_) sample_memory(by_frame_);
        report_.mean = (has_nonempty_frame ? by_frame_ : by_event_).compute_mean();
        if (verifier_) {
            for (const Slot& slot : slots_) {
                if (slot.handles) verifier_->check(slot.contents);
            }
            verifier_->get_staging().finish();
            report_.verified_bytes = verifier_->get_verified_bytes();
            report_.corruption = verifier_->get_corruption();
        }
        report_.peak_committed_bytes = device_.get_counters().peak_committed_bytes;
        report_.device_allocations = device_.get_counters().allocations;
        report_.peak_memory_objects = blocks_.get_peak_block_count();
        report_.spills = tracker_.get_spills().count;
        return report_;
    }

private:
    struct Slot {
        plugin::PeerResource handles;
        Resource contents;
    };

    /// The limit includes the staging memory of verification.
    std::uint64_t compute_object_limit(const Device& device, const ReplayOptions& options) const {
        return saturating_sub(
            std::min(options.policy.max_memory_objects, device.properties.limits.maxMemoryAllocationCount),
            verifier_ ? verifier_->get_staging().get_allocator().usage().memory_objects : 0);
    }

    void allocate(const trace::Event& event, std::uint64_t line) {
        ++report_.allocations;
        if (event.slot >= slots_.size()) slots_.resize(event.slot + std::size_t{1});
        auto& [handles, contents] = slots_[event.slot];
        try {
            with_plain_create_info(event, image_limits_,
                                   [&](const auto& info) { adapter_.create(handles, info, event.intent); });
        } catch (const ResultError& error) {
            ++report_.failures[error.error];
            return;
        }
        report_.peak_live_bytes = std::max(report_.peak_live_bytes, live_bytes_ += event.size);
        tracker_.add_allocation(with_driver_requirements(event, handles), adapter_.get_location(handles));
        contents = make_resource({}, event, line);
        contents.peer_buffer = handles.buffer;
        contents.peer_image = handles.image;
        if (verifier_) verifier_->fill(contents);
    }

    trace::Event with_driver_requirements(trace::Event event, const plugin::PeerResource& handles) const {
        VkMemoryRequirements requirements{};
        handles.buffer
            ? device_.vk.vkGetBufferMemoryRequirements(device_.device, handles.buffer, &requirements)
            : device_.vk.vkGetImageMemoryRequirements(device_.device, handles.image, &requirements);
        event.size = requirements.size;
        event.alignment = requirements.alignment;
        return event;
    }

    void free(const trace::Event& event) {
        Slot& slot = slots_[event.slot];
        if (verifier_) {
            verifier_->check(slot.contents);
            verifier_->get_staging().finish();  // A peer has no deferred destruction.
        }
        live_bytes_ -= event.size;
        tracker_.remove_allocation(event.slot);
        adapter_.free(slot.handles);
    }

    void sample_memory(WasteAccumulator& accumulator) const {
        accumulator.add_sample(report_.events, adapter_.sample_memory(blocks_.get_totals()));
    }

    std::unique_ptr<Verifier> verifier_;
    BlockTracker blocks_;
    MeteredDevice device_;
    ImageLimits image_limits_;
    AllocationTracker tracker_;
    PeerAdapter adapter_;
    std::vector<Slot> slots_;

    ReplayReport report_;
    std::uint64_t live_bytes_ = 0;  ///< By the trace's sizes.
    WasteAccumulator by_frame_;
    WasteAccumulator by_event_;  ///< Only until a frame ends with something live.
    bool is_at_frame_end_ = false;
};

}  // namespace

ReplayReport replay_with_peer(const Device& device, trace::Reader& reader,
                              const AllocatorConfiguration& configuration, const ReplayOptions& options,
                              const std::function<void(std::uint64_t events)>& on_progress) {
    ReplayReport report;
    {
        PeerReplayer replayer(device, configuration, options);
        std::optional<trace::Event> event;
        for (std::uint64_t count = 0; count < options.max_events && (event = reader.next()); ++count) {
            if (count % 32 == 0) on_progress(count);
            replayer.play(*event, reader.line_number());
        }
        report = replayer.finish();
    }
    report.validation_errors = device.validation_errors();  // After the teardown, to include its errors.
    return report;
}

}  // namespace ashlar::tools::compare
