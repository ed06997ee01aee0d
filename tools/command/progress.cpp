#include "command/progress.hpp"

#include "support/units.hpp"

#include <unistd.h>

#include <algorithm>
#include <format>
#include <iostream>

namespace ashlar::tools::command {
namespace {

constexpr const char* erase_line = "\r\x1b[K";
constexpr int bar_width = 20;

}  // namespace

Progress::Progress() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
    if (last_draw_time_ != start_time_) std::cerr << erase_line;
}

void Progress::show(double share, std::uint64_t events) {
    if (!is_terminal_ || Clock::now() - last_draw_time_ < std::chrono::milliseconds(100)) return;
    last_draw_time_ = Clock::now();
    share = std::min(share, 1.0);
    const std::string filled(static_cast<std::size_t>(share * bar_width), '#');
    const std::string bar =
        share > 0 ? std::format("[{:.<{}}] {:3.0f}%  ", filled, bar_width, 100 * share) : "";
    std::cerr << std::format("{}{}{} events  {:.0f} s", erase_line, bar, format_count(events),
                             std::chrono::duration<double>(last_draw_time_ - start_time_).count());
}

}  // namespace ashlar::tools::command
