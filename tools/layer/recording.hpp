#pragma once

#include "layer/trace_file.hpp"
#include "trace/writer.hpp"

#include <memory>
#include <sstream>
#include <string>

namespace ashlar::tools::layer {

/// The part of a `Recording` that is reset in a forked child.
struct ProcessState {
    trace::LiveSlots live_slots;
    std::unique_ptr<TraceFile> file;
    std::ostringstream pending_text;
    trace::Writer writer{pending_text};
    std::size_t written_comment_bytes = 0;  ///< Of `device_comments_`.
    bool has_failed = false;
};

/// This process's trace. The caller holds the layer's mutex. Each event is written before its call returns,
/// so a kill loses none. The first allocation creates the file, so a process that only enumerates devices has
/// no trace. A forked child starts an empty trace, and `exec` continues the same one.
class Recording {
public:
    struct AllocationId {
        std::uint32_t fork_depth;  ///< Identifies the process whose trace has the allocation.
        std::uint32_t slot;
    };

    /// Never destroyed, since programs call Vulkan from their own static destructors.
    static Recording& get_singleton();

    void add_device(const char* name);
    AllocationId allocate(const trace::Event& allocation);
    /// Ignores an allocation that was inherited through `fork`.
    void free(AllocationId id);
    void end_frame();

private:
    Recording();
    void open_trace();
    void write_event(const trace::Event& event);
    void report_failure(std::error_code error);

    std::filesystem::path directory_;
    std::string device_comments_;
    std::uint32_t fork_depth_ = 0;
    std::unique_ptr<ProcessState> state_;
};

}  // namespace ashlar::tools::layer
