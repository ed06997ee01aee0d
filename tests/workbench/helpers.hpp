#pragma once

#include "command/sandbox.hpp"
#include "support/catch.hpp"

#include <nlohmann/json.hpp>

#include <format>

namespace ashlar::tools {

/// `count` buffers of `size` bytes. Every other one is then freed and allocated again.
inline std::string make_churn_trace(int count, std::uint64_t size) {
    std::string text;
    for (int id = 0; id < count; ++id) text += std::format("a {} buffer {} 4 gpu\n", id, size);
    for (int id = 0; id < count; id += 2) text += std::format("f {}\n", id);
    for (int id = 0; id < count; id += 2) text += std::format("a {} buffer {} 4 gpu\n", id, size);
    return text + "n\n";
}

/// The command must succeed.
inline std::string run_for_output(const Sandbox& sandbox, const std::string& arguments) {
    const CommandResult result = sandbox.run(arguments);
    CAPTURE(arguments, result.errors);
    REQUIRE(result.exit_code == 0);
    return result.out;
}

inline nlohmann::json run_for_json(const Sandbox& sandbox, const std::string& arguments) {
    return nlohmann::json::parse(run_for_output(sandbox, arguments + " --format json"));
}

inline void check_rejected(const Sandbox& sandbox, const std::string& arguments, const std::string& cause) {
    const CommandResult result = sandbox.run(arguments);
    CAPTURE(arguments, cause, result.errors);
    CHECK(result.exit_code == 2);
    CHECK(contains(result.errors, cause));
    CHECK(result.out.empty());
}

}  // namespace ashlar::tools
