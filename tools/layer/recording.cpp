#include "layer/recording.hpp"

#include "layer/names.hpp"

#include <pthread.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <set>
#include <system_error>

namespace ashlar::tools::layer {
namespace {

/// The slots that are live at the end of a trace that the layer wrote. Throws if that trace is incomplete.
std::set<std::uint32_t> read_live_slots(const std::filesystem::path& path) {
    std::set<std::uint32_t> slots;
    std::ifstream in(path, std::ios::binary);
    std::string line;
    while (std::getline(in, line) && !in.eof()) {
        const auto parse_slot = [&] {
            return static_cast<std::uint32_t>(std::strtoll(line.c_str() + 2, nullptr, 10));
        };
        if (line.starts_with("a ")) slots.insert(parse_slot());
        if (line.starts_with("f ")) slots.erase(parse_slot());
    }
    if (!in.eof() || !line.empty()) throw std::system_error(EIO, std::generic_category());
    return slots;
}

}  // namespace

Recording& Recording::get_singleton() {
    static auto* const recording = new Recording;
    return *recording;
}

Recording::Recording() : state_(std::make_unique<ProcessState>()) {
    const char* directory = std::getenv(directory_variable);
    std::error_code ignored;
    directory_ = std::filesystem::absolute(directory && *directory ? directory : ".", ignored);
    pthread_atfork(nullptr, nullptr, [] {
        ++get_singleton().fork_depth_;
        get_singleton().state_ = std::make_unique<ProcessState>();
    });
}

void Recording::add_device(const char* name) {
    device_comments_.append("Device: ").append(name).append("\n");
}

Recording::AllocationId Recording::allocate(const trace::Event& allocation) {
    const trace::Event event = state_->live_slots.allocate(allocation);
    write_event(event);
    return {fork_depth_, event.slot};
}

void Recording::free(AllocationId id) {
    if (id.fork_depth == fork_depth_) write_event(state_->live_slots.free(id.slot));
}

void Recording::end_frame() {
    if (state_->file) write_event({.op = trace::Op::frame});
}

void Recording::open_trace() {
    state_->file = std::make_unique<TraceFile>(directory_);
    const std::filesystem::path& path = state_->file->get_path();
    if (!std::filesystem::is_empty(path)) {
        // The file has its version line, and `exec` has released the previous program's resources.
        state_->pending_text.str({});
        for (const std::uint32_t slot : read_live_slots(path))
            state_->writer.write({.op = trace::Op::free, .slot = slot});
    }
    state_->writer.comment(std::string("Program: ") + program_invocation_short_name);
}

void Recording::write_event(const trace::Event& event) try {
    if (state_->has_failed) return;
    if (!state_->file) open_trace();
    state_->writer.comment(std::string_view(device_comments_).substr(state_->written_comment_bytes));
    state_->written_comment_bytes = device_comments_.size();
    state_->writer.write(event);
    state_->file->append(state_->pending_text.view());
    state_->pending_text.str({});
} catch (const std::system_error& error) {
    report_failure(error.code());
}

void Recording::report_failure(std::error_code error) {
    state_->has_failed = true;
    const std::string status_path = directory_ / status_file_name;
    std::rename(status_path.c_str(), (status_path + std::to_string(error.value())).c_str());
    std::fprintf(stderr, "ashlar: %s: recording stops here: %s\n",
                 (state_->file ? state_->file->get_path() : directory_).c_str(), error.message().c_str());
}

}  // namespace ashlar::tools::layer
