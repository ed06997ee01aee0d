#include "command/output_file.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <iostream>
#include <random>
#include <sstream>

namespace ashlar::tools::command {
namespace {

namespace fs = std::filesystem;
using Write = std::function<void(std::ostream&)>;

void write_directly(const fs::path& file, const Write& write) {
    std::ofstream out(file, std::ios::binary);
    if (out) write(out);
    if (out) out.close();
    if (!out) throw fs::filesystem_error("", std::error_code(errno, std::generic_category()));
}

fs::path make_temporary_path(const fs::path& file) {
    return file.parent_path() / (".ashlar-" + std::to_string(std::random_device()()));
}

void write_and_rename(const fs::path& file, const Write& write) {
    const fs::path temporary_file = make_temporary_path(file);
    try {
        write_directly(temporary_file, write);
        if (exists(file)) permissions(temporary_file, status(file).permissions());
        rename(temporary_file, file);
    } catch (...) {
        std::error_code ignored;
        remove(temporary_file, ignored);
        throw;
    }
}

/// A pipe or a device cannot be replaced, and a dangling symbolic link must be preserved.
bool is_replaceable(const fs::path& file) { return is_regular_file(file) || !exists(symlink_status(file)); }

[[noreturn]] void throw_write_error(const fs::path& file, std::error_code cause) {
    throw std::runtime_error(file.string() + ": can't be written: " + cause.message());
}

/// Returns false if writing to standard output fails with any error except EPIPE.
bool print_ignoring_sigpipe(const Write& write) {
    std::ostringstream text;
    write(text);
    const auto before = std::signal(SIGPIPE, SIG_IGN);
    if (!(std::cout << text.view() << std::flush) && errno == EPIPE) std::cout.clear();
    std::signal(SIGPIPE, before);
    return std::cout.good();
}

}  // namespace

void write_output(const fs::path& file, const Write& write) {
    if (file == "-") return write(std::cout);
    try {
        if (!is_replaceable(file)) return write_directly(file, write);
        write_and_rename(weakly_canonical(file), write);
    } catch (const fs::filesystem_error& error) {
        throw_write_error(file, error.code());
    }
}

void write_summary_and_page(const Write& write_summary, const std::optional<std::string>& page_file,
                            const Write& write_page) {
    if (!page_file) return write_summary(std::cout);
    // `main` reports a failure of standard output, and a failed run leaves the page as it was.
    if (page_file == "-" || print_ignoring_sigpipe(write_summary)) write_output(*page_file, write_page);
}

void check_output_file(const fs::path& file, const std::vector<fs::path>& inputs) {
    if (file == "-") return;
    if (contains_equivalent_path(file, inputs))
        throw std::runtime_error(file.string() + ": is also an input, and would be lost");
    try {
        if (is_directory(file)) throw_write_error(file, std::make_error_code(std::errc::is_a_directory));
        if (!is_replaceable(file)) return;
        const fs::path temporary_file = make_temporary_path(weakly_canonical(file));
        write_directly(temporary_file, [](std::ostream&) {});
        remove(temporary_file);
    } catch (const fs::filesystem_error& error) {
        throw_write_error(file, error.code());
    }
}

void check_page_file(const fs::path& page, const std::vector<fs::path>& inputs) {
    check_output_file(page, inputs);
    // As in `--html *.trace`, where the first trace would become the page.
    if (page.extension() == ".trace" || page.extension() == ".json" || page.extension() == ".csv")
        throw std::runtime_error(page.string() +
                                 ": is named like an input; --html takes a name for the page");
}

bool contains_equivalent_path(const fs::path& file, const std::vector<fs::path>& files) {
    std::error_code ignored;
    return std::ranges::any_of(files, [&](const fs::path& each) { return equivalent(file, each, ignored); });
}

}  // namespace ashlar::tools::command
