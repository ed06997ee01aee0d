#include "aliasing/trace_lifetimes.hpp"

namespace ashlar::tools::aliasing {

std::vector<AliasingItem> list_trace_lifetimes(const trace::Trace& trace) {
    std::vector<AliasingItem> items;
    std::vector<std::size_t> item_indices(trace.slot_count);
    std::int64_t time = 0;
    for (const trace::Event& event : trace.events) {
        if (event.op == trace::Op::allocate) {
            item_indices[event.slot] = items.size();
            items.push_back({event.size, event.alignment, time, std::ssize(trace.events)});
        } else if (event.op == trace::Op::free) {
            items[item_indices[event.slot]].end = time;
        }
        ++time;
    }
    return items;
}

}  // namespace ashlar::tools::aliasing
