#pragma once

#include "emulation/protocol.hpp"
#include "layout/layout.hpp"

namespace ashlar::tools::command {

/// The results of `ashlar run`. Over several processes, counts are sums and peaks are maxima.
struct RunReport {
    void add_process(const emulation::ProcessStatistics& process);
    bool has_passed() const { return total.violations.count == 0 && process_failures.empty(); }

    std::string format_text() const;
    std::string format_json() const;

    std::string program;
    DeviceLayout layout;
    emulation::Settings settings;
    std::vector<std::string> process_failures;
    std::uint64_t process_count = 0;
    emulation::ProcessStatistics total{};
};

}  // namespace ashlar::tools::command
