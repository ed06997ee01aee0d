#pragma once

#include "trace/trace.hpp"

namespace ashlar::tools::trace {

/// `event` with at least a desktop GPU's alignment: 256 B for a buffer, 4 KiB for an image of up to 64 KiB,
/// and 64 KiB for a larger one. Its size stays, so that live bytes remain comparable.
Event with_desktop_alignment(Event event);
Trace with_desktop_alignments(Trace trace);

/// `trace`, followed by a free of everything that it leaves live, so that it can be replayed in a loop.
Trace with_final_frees(Trace trace);

/// For code that measures only allocation.
Trace without_uses(Trace trace);

}  // namespace ashlar::tools::trace
