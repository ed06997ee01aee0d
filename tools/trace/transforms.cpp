#include "trace/transforms.hpp"

#include <algorithm>
#include <span>

namespace ashlar::tools::trace {

Event with_desktop_alignment(Event event) {
    constexpr std::uint64_t small_page = 4 << 10, large_page = 64 << 10;
    if (event.op == Op::frame) return event;
    const std::uint64_t page = event.size > large_page ? large_page : small_page;
    event.alignment = std::max(event.alignment, event.kind == Kind::buffer ? 256 : page);
    return event;
}

Trace with_desktop_alignments(Trace trace) {
    for (Event& event : trace.events) event = with_desktop_alignment(event);
    return trace;
}

Trace with_final_frees(Trace trace) {
    std::vector<Event> last_events(trace.slot_count);
    for (const Event& event : trace.events) {
        if (event.op == Op::allocate || event.op == Op::free) last_events[event.slot] = event;
    }
    for (const Event& event : last_events) {
        if (event.op == Op::allocate) trace.events.emplace_back(event).op = Op::free;
    }
    return trace;
}

Trace without_uses(Trace trace) {
    trace.warm_up_end -= static_cast<std::size_t>(
        std::ranges::count(std::span(trace.events).first(trace.warm_up_end), Op::use, &Event::op));
    std::erase_if(trace.events, [](const Event& event) { return event.op == Op::use; });
    return trace;
}

}  // namespace ashlar::tools::trace
