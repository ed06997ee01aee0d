#pragma once

#include <ashlar/allocator_options.hpp>
#include <ashlar/memory_types.hpp>

#include "base/reentry.hpp"

#include <chrono>
#include <cinttypes>
#include <cstdio>

namespace ashlar::detail {

inline std::uint64_t to_object_id(const void* object) { return reinterpret_cast<std::uintptr_t>(object); }

/// In nanoseconds. The default `TimeSource` is too coarse for the duration of a driver call.
inline std::uint64_t read_event_clock() {
    const std::chrono::nanoseconds time = std::chrono::steady_clock::now().time_since_epoch();
    return static_cast<std::uint64_t>(time.count());
}

inline MemoryLocation make_location(const MemoryTypes& types, const Block& block, std::uint64_t offset) {
    return {block.memory, offset, block.type, types.heap(block.type), types.flags(block.type)};
}

/// Calls the user's `Hooks` and listeners. The caller holds no lock that a call of the library waits for.
class EventDispatcher {
public:
    explicit EventDispatcher(const AllocatorOptions& options) : hooks_(options.hooks) {
        for (const EventListener& listener : options.listeners) {
            if (listener.on_event) listeners_[listener_count_++] = listener;
        }
    }

    bool has_allocation_hooks() const { return hooks_.on_allocate || hooks_.on_free; }
    bool has_problem_hook() const { return hooks_.on_problem != nullptr; }
    bool has_listeners() const { return listener_count_ != 0; }

    std::uint64_t get_frame() const { return frame_.load(std::memory_order_relaxed); }
    void begin_frame(std::uint64_t frame) {
        frame_.store(frame, std::memory_order_relaxed);
        if (ASHLAR_UNLIKELY(has_listeners())) notify_listeners({EventType::frame, frame});
    }

    Event make_event(EventType type, ObjectType object_type, const void* object, std::uint64_t size) const {
        return {type, get_frame(), object_type, to_object_id(object), size};
    }
    ASHLAR_NOINLINE void notify_listeners(const Event& event) const {
        for (std::size_t index = 0; index < listener_count_; ++index)
            invoke_callback(listeners_[index].on_event, listeners_[index].context, event);
    }

    void notify_allocated(const AllocationView& allocation) const {
        invoke_callback(hooks_.on_allocate, hooks_.context, allocation);
    }
    void notify_freed(const AllocationView& allocation) const {
        invoke_callback(hooks_.on_free, hooks_.context, allocation);
    }
    void notify_block_allocated(const Block& block) const {
        invoke_callback(hooks_.on_allocate_block, hooks_.context, block.get_info());
    }
    void notify_block_freed(const Block& block) const {
        invoke_callback(hooks_.on_free_block, hooks_.context, block.get_info());
    }

    /// Prints to stderr if `Hooks::on_problem` is null.
    void report_problem(const char* problem, const AllocationView& allocation) const {
        if (hooks_.on_problem) return invoke_callback(hooks_.on_problem, hooks_.context, problem, allocation);
        std::fprintf(stderr, "ashlar: %s: %s (%" PRIu64 " bytes)\n", problem,
                     allocation.name() ? allocation.name() : "unnamed", allocation.size());
    }

private:
    const Hooks hooks_;
    std::array<EventListener, max_listeners> listeners_;
    std::size_t listener_count_ = 0;
    std::atomic<std::uint64_t> frame_{0};
};

}  // namespace ashlar::detail
