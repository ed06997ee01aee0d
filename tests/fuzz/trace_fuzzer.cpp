// Any input is either rejected with a line number and a printable cause, or yields consistent events that
// round-trip through the writer.
#include "trace/reader.hpp"
#include "trace/writer.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <sstream>
#include <utility>

namespace ashlar::tools::trace {
namespace {

void check_condition(bool condition) {
    if (!condition) std::abort();
}

std::optional<Trace> try_read_trace(std::string_view text) {
    try {
        return load(Reader(text, "t"));
    } catch (const ReadError& error) {
        const std::string_view message = error.what();
        check_condition(message.starts_with("t:") && message[2] >= '1' && message[2] <= '9' &&
                        message.size() < 200);
        check_condition(std::ranges::all_of(message, [](char c) { return c >= ' ' && c <= '~'; }));
        return std::nullopt;
    }
}

void check_events(const Trace& trace) {
    std::vector<Event> live(trace.slot_count);
    for (Event event : trace.events) {
        if (event.op == Op::frame) continue;
        check_condition(event.size >= 1 && event.size <= max_bytes && std::has_single_bit(event.alignment));
        Event& allocation = live.at(event.slot);
        if (event.op == Op::allocate) {
            check_condition(allocation.op != Op::allocate);
            allocation = event;
        } else {
            const bool is_free = std::exchange(event.op, Op::allocate) == Op::free;
            check_condition(allocation == event);
            if (is_free) allocation = {};
        }
    }
}

std::string serialize_trace(const Trace& trace, std::string_view comment) {
    std::ostringstream out;
    Writer writer(out, get_required_version(trace));
    writer.comment(comment);
    for (const Event& event : trace.events) writer.write(event);
    return out.str();
}

std::string add_bom_and_crlf(std::string_view text) {
    std::string converted = "\xEF\xBB\xBF";
    for (const char c : text) converted.append(c == '\n' ? "\r" : "").push_back(c);
    return converted;
}

}  // namespace
}  // namespace ashlar::tools::trace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    using namespace ashlar::tools::trace;
    const std::string_view text(reinterpret_cast<const char*>(bytes), size);
    if (const std::optional<Trace> trace = try_read_trace(text)) {
        check_events(*trace);
        check_condition(load(Reader(add_bom_and_crlf(serialize_trace(*trace, text)), "t")).events ==
                        trace->events);
    }
    return 0;
}
