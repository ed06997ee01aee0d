#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>

namespace ashlar::tools {

struct CommandResult {
    int exit_code = 0;
    std::string out;
    std::string errors;
};

/// A temporary directory in which to run the built command.
class Sandbox {
public:
    Sandbox() { create_directory(directory); }
    Sandbox(const Sandbox&) = delete;
    Sandbox& operator=(const Sandbox&) = delete;
    ~Sandbox() {
        std::error_code ignored;
        remove_all(directory, ignored);
    }

    void write(const std::string& file, const std::string& text) const {
        std::ofstream(directory / file, std::ios::binary) << text;
    }

    std::string read(const std::string& file) const {
        std::ostringstream text;
        text << std::ifstream(directory / file, std::ios::binary).rdbuf();
        return text.str();
    }

    /// `arguments` is interpreted by the shell.
    CommandResult run(const std::string& arguments, const std::string& program = ASHLAR_COMMAND) const {
        const std::string line =
            "cd '" + directory.string() + "' && '" + program + "' >stdout 2>stderr " + arguments;
        // NOLINTNEXTLINE(bugprone-command-processor): the tests use the shell's redirections
        const int status = std::system(line.c_str());
        return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("stdout"), read("stderr")};
    }

    const std::filesystem::path directory =
        std::filesystem::temp_directory_path() / ("ashlar-test-" + std::to_string(std::random_device()()));
};

inline bool contains(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}

}  // namespace ashlar::tools
