#pragma once

#include "command/exit_code.hpp"
#include "command/open_device.hpp"

#include <optional>

namespace ashlar::tools::command {

struct ReplayArguments {
    std::string trace;
    DeviceSelection device;
    std::optional<std::string> algorithm;
    std::optional<std::string> plugin;
    bool verify = false;
    bool defragment = false;
    bool residency = false;
    std::optional<std::string> heap_limit;
    std::uint64_t max_events = UINT64_MAX;
    std::optional<std::string> chrome_trace;
    std::string format = "text";
};

ExitCode run_replay(const ReplayArguments& arguments);

}  // namespace ashlar::tools::command
