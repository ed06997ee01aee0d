#pragma once

#include "command/exit_code.hpp"

#include <optional>
#include <string>

namespace ashlar::tools::command {

struct ViewArguments {
    std::string dump;
    std::optional<std::string> newer_dump;
    unsigned max_row_count = 10;
    std::string format = "text";
    std::optional<std::string> html;
};

ExitCode run_view(const ViewArguments& arguments);

}  // namespace ashlar::tools::command
