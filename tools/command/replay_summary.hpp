#pragma once

#include "command/replay.hpp"
#include "replay/replay.hpp"

namespace ashlar::tools::command {

/// What `ashlar replay` prints.
struct ReplaySummary {
    const ReplayArguments& arguments;
    const std::string& device_name;
    const std::string& algorithm;
    const ReplayReport& report;
    double seconds = 0;

    std::string format_text() const;
    std::string format_json() const;
};

}  // namespace ashlar::tools::command
