#pragma once

#include "trace/trace.hpp"

#include <iosfwd>

namespace ashlar::tools::trace {

/// Writes a trace, with each event's slot as its id. The stream's state tells whether writing failed.
class Writer {
public:
    /// Writes the version line. Use events need version 2.
    explicit Writer(std::ostream& out, std::uint64_t version = 1);

    /// Any text: it is split into as many comment lines as it needs.
    void comment(std::string_view text);
    /// Throws `std::logic_error` for an event that the version lacks.
    void write(const Event& event);

private:
    std::ostream& out_;
    std::uint64_t version_;
};

/// The oldest format version that has all of the trace's events.
std::uint64_t get_required_version(const Trace& trace);

}  // namespace ashlar::tools::trace
