// Plays a trace's events through a concrete adapter, such as `AshlarAdapter`.
#pragma once

#include "adapters/adapter_options.hpp"

#include <span>
#include <vector>

namespace ashlar::tools {

/// An adapter on its own zero-cost device. An event creates or destroys a buffer or an image.
template <class Adapter>
struct ResourceCalls {
    using Handle = typename Adapter::Resource;

    explicit ResourceCalls(const AdapterOptions& options = {}, const ZeroCostOptions& heaps = {})
        : device(heaps), adapter(device, options) {}

    void allocate(Handle& handle, const trace::Event& event) {
        with_create_info(event, [&](const auto& info) { adapter.create(handle, info, event.intent); });
    }
    void free(Handle& handle, const trace::Event& event) {
        event.kind == trace::Kind::buffer ? adapter.destroy_buffer(handle) : adapter.destroy_image(handle);
    }
    void end_frame() { adapter.end_frame(); }

    ZeroCostDevice device;
    Adapter adapter;
};

/// Like `ResourceCalls`, but an event allocates or frees device-local memory without a resource.
template <class Adapter>
struct RawCalls : ResourceCalls<Adapter> {
    /// The first `count` allocations use VMA's `MIN_TIME` strategy.
    explicit RawCalls(std::size_t count) : min_time_count(count) {}

    void allocate(typename Adapter::Resource& handle, const trace::Event& event) {
        this->adapter.allocate(handle, {event.size, event.alignment, all_memory_types},
                               allocation_count++ < min_time_count);
    }
    void free(typename Adapter::Resource& handle, const trace::Event&) { this->adapter.free(handle); }

    std::size_t min_time_count;
    std::size_t allocation_count = 0;
};

/// `Calls` has a `Handle` that is true while it is live, `allocate`, `free` and `end_frame`. A failed call
/// throws.
template <class Calls>
class TracePlayer {
public:
    template <class... Arguments>
    explicit TracePlayer(const trace::Trace& trace, const Arguments&... arguments)
        : calls(arguments...), events_(trace.events), handles_(trace.slot_count) {}
    TracePlayer(const TracePlayer&) = delete;
    TracePlayer& operator=(const TracePlayer&) = delete;
    // NOLINTNEXTLINE(bugprone-exception-escape): a free that fails should end the program.
    ~TracePlayer() {
        for (const trace::Event& event : list_live_events()) free(event);
    }

    void play(const trace::Event& event) {
        if (event.op == trace::Op::allocate) {
            calls.allocate(handles_[event.slot], event);
        } else if (event.op == trace::Op::free) {
            free(event);
        } else if (event.op == trace::Op::frame) {
            calls.end_frame();
        }
    }
    /// Plays the trace's next `count` events.
    void play(std::size_t count) {
        for (const trace::Event& event : take_events(count)) play(event);
    }
    /// The trace's next `count` events, for the caller to play.
    std::span<const trace::Event> take_events(std::size_t count) {
        position_ += count;
        return events_.subspan(position_ - count, count);
    }
    std::span<const trace::Event> get_played_events() const { return events_.first(position_); }
    std::span<const trace::Event> get_remaining_events() const { return events_.subspan(position_); }

    void free(const trace::Event& event) { calls.free(handles_[event.slot], event); }

    /// The allocation events of the live resources, by slot.
    std::vector<trace::Event> list_live_events() const {
        std::vector<trace::Event> latest(handles_.size());
        for (const trace::Event& event : get_played_events()) {
            if (event.op == trace::Op::allocate && handles_[event.slot]) latest[event.slot] = event;
        }
        std::erase_if(latest, [](const trace::Event& event) { return event.op != trace::Op::allocate; });
        return latest;
    }

    Calls calls;

private:
    std::span<const trace::Event> events_;
    std::vector<typename Calls::Handle> handles_;
    std::size_t position_ = 0;
};

}  // namespace ashlar::tools
