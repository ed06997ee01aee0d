#include "harness/instructions.hpp"

#if __has_include(<valgrind/callgrind.h>)

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#include <fcntl.h>
#include <fstream>
#include <optional>
#include <regex>

namespace ashlar::bench {
namespace {

constexpr std::string_view units_line = "desc: Trigger: Client Request: ";
constexpr std::string_view total_line = "totals: ";

/// The unit count becomes the label of Callgrind's dump.
void count(const CountedWork& work) {
    CALLGRIND_START_INSTRUMENTATION;
    const std::string units = std::to_string(work());
    CALLGRIND_DUMP_STATS_AT(units.c_str());
    CALLGRIND_STOP_INSTRUMENTATION;
}

/// Runs a program with its output discarded. Returns false if it is not installed, and throws if it fails.
bool run_quietly(std::vector<std::string> command_line) {
    std::vector<char*> arguments(command_line.size() + 1);
    for (std::size_t index = 0; index < command_line.size(); ++index)
        arguments[index] = command_line[index].data();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error == ENOENT) return false;
    int status = 0;
    if (error != 0 || waitpid(child, &status, 0) != child || status != 0)
        throw std::runtime_error(command_line[0] + " failed");
    return true;
}

double read_number_after(const std::filesystem::path& file, std::string_view prefix) {
    std::ifstream in(file);
    for (std::string line; std::getline(in, line);) {
        if (line.starts_with(prefix)) return std::stod(line.substr(prefix.size()));
    }
    throw std::runtime_error("Callgrind's output has no line that begins '" + std::string(prefix) + "'");
}

std::optional<double> count_instructions_in_child(const CaseRegistrar& registrar, const std::string& name) {
    std::string directory = std::filesystem::temp_directory_path() / "ashlar-bench-XXXXXX";
    if (!mkdtemp(directory.data())) throw std::system_error(errno, std::generic_category(), directory);
    const std::shared_ptr<void> cleanup_guard(nullptr,
                                              [&](void*) { std::filesystem::remove_all(directory); });
    const Settings& settings = registrar.suite.settings;
    const std::string pattern = '^' + std::regex_replace(name, std::regex(R"([^\w/-])"), R"(\$&)") + '$';
    if (!run_quietly({"valgrind", "--tool=callgrind", "--instr-atstart=no",
                      "--callgrind-out-file=" + directory + "/dump",
                      std::filesystem::read_symlink("/proc/self/exe"), "--instructions", "--filter", pattern,
                      "--side", registrar.adapter_name, "--seed", std::to_string(settings.seed), "--traces",
                      settings.traces})) {
        return std::nullopt;
    }
    return read_number_after(directory + "/dump.1", total_line) /
           read_number_after(directory + "/dump.1", units_line);
}

}  // namespace

void add_instruction_case(const CaseRegistrar& registrar, const std::string& name, const std::string& metric,
                          const std::function<CountedWork()>& prepare) {
    registrar.add(name, 1, [=]() -> Metrics {
        if (RUNNING_ON_VALGRIND) {
            count(prepare());
        } else if (const std::optional<double> instructions = count_instructions_in_child(registrar, name)) {
            return {{metric, *instructions}};
        }
        return {};
    });
}

}  // namespace ashlar::bench

#else

void ashlar::bench::add_instruction_case(const CaseRegistrar& registrar, const std::string& name,
                                         const std::string&, const std::function<CountedWork()>&) {
    registrar.add(name, 1, [] { return Metrics{}; });
}

#endif
