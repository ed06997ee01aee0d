#pragma once

#include "emulation/protocol.hpp"

#include <filesystem>
#include <span>
#include <string>

namespace ashlar::tools::emulation {

/// A memory object, buffer or image, as findings identify it.
struct TrackedObject {
    std::uint64_t id = 0;
    const char* type_name = "";
    std::uint64_t handle = 0;
    std::string debug_name;
    bool is_in_finding = false;
};

/// Writes a process's `ProcessStatistics`. The caller holds the layer's mutex.
class ProcessLog {
public:
    /// Creates and maps a new file in `directory`, for the rest of the process's life. Throws
    /// `std::system_error`.
    explicit ProcessLog(const std::filesystem::path& directory);

    /// Replaces the mapping with a private copy, so that a forked child does not change its parent's file.
    void detach_from_file();

    TrackedObject track_object(const char* type_name, std::uint64_t handle) {
        return {++last_id_, type_name, handle};
    }
    /// Also updates earlier findings, since a program often names a resource after its bind.
    void set_debug_name(TrackedObject& object, const char* name);
    static void add_finding(FindingList& list, std::string_view rule, std::string_view message,
                            std::span<TrackedObject* const> objects);
    /// Keeps the first reason why the real driver can't back the layout.
    void reject_layout(std::string_view reason);

    ProcessStatistics& statistics;
    bool has_created_swapchain = false;

private:
    std::uint64_t last_id_ = 0;
};

}  // namespace ashlar::tools::emulation
