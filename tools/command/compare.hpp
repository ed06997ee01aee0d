#pragma once

#include "command/exit_code.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ashlar::tools::command {

struct CompareArguments {
    std::vector<std::string> traces;
    bool bundled = false;
    /// All, if empty.
    std::vector<std::string> algorithms;
    std::vector<std::string> plugins;
    /// Each is "KEY=VALUE,VALUE".
    std::vector<std::string> settings;
    /// Such as "64MiB".
    std::vector<std::string> block_sizes;
    std::vector<std::string> devices;
    std::uint16_t seed_count = 1;
    std::uint32_t max_objects = UINT32_MAX;
    bool desktop_alignments = false;
    std::uint16_t repeats = 5;
    bool real_time = false;
    std::uint16_t job_count = 0;  ///< 0 means one for each core.
    std::string sort = "memory";
    std::string format = "text";
    std::optional<std::string> html;
    std::optional<std::string> plot;
};

ExitCode run_compare(const CompareArguments& arguments);

}  // namespace ashlar::tools::command
