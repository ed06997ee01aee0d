#pragma once

#include <chrono>
#include <cstdint>

namespace ashlar::tools::command {

/// One line on standard error, if that is a terminal. It is redrawn ten times a second, and erased at the
/// end.
class Progress {
public:
    Progress();
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    /// `share` runs from 0 to 1. With 0, as when the length of the job is unknown, there is no bar.
    void show(double share, std::uint64_t events);

private:
    using Clock = std::chrono::steady_clock;

    bool is_terminal_;
    Clock::time_point start_time_ = Clock::now();
    Clock::time_point last_draw_time_ = start_time_;
};

}  // namespace ashlar::tools::command
