#include "trace/writer.hpp"

#include <algorithm>
#include <ostream>
#include <stdexcept>
#include <string>

namespace ashlar::tools::trace {

// Numbers go through std::to_string, since a stream's locale may group digits.

Writer::Writer(std::ostream& out, std::uint64_t version) : out_(out), version_(version) {
    out_ << version_keyword << ' ' << std::to_string(version) << '\n';
}

void Writer::comment(std::string_view text) {
    constexpr std::string_view prefix = "# ";
    while (!text.empty()) {
        std::string_view line = text.substr(0, max_line_bytes - prefix.size());
        line = line.substr(0, line.find_first_of("\r\n"));
        out_ << prefix << line << '\n';
        text.remove_prefix(std::min(text.find_first_not_of("\r\n", line.size()), text.size()));
    }
}

void Writer::write(const Event& event) {
    switch (event.op) {
        case Op::allocate:
            out_ << "a " << std::to_string(event.slot) << ' ' << name_of(event.kind) << ' '
                 << std::to_string(event.size) << ' ' << std::to_string(event.alignment) << ' '
                 << name_of(event.intent) << '\n';
            break;
        case Op::free:
            out_ << "f " << std::to_string(event.slot) << '\n';
            break;
        case Op::use:
            if (version_ < 2) throw std::logic_error("a use event needs a Writer of version 2");
            out_ << "u " << std::to_string(event.slot) << '\n';
            break;
        case Op::frame:
            out_ << "n\n";
            break;
    }
}

std::uint64_t get_required_version(const Trace& trace) {
    return std::ranges::find(trace.events, Op::use, &Event::op) != trace.events.end() ? 2 : 1;
}

}  // namespace ashlar::tools::trace
