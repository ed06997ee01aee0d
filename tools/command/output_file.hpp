#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <vector>

namespace ashlar::tools::command {

/// Calls `write` with a stream for `file`, or for standard output if `file` is "-". An existing file is
/// replaced atomically: if `write` throws or the disk is full, it is unchanged.
void write_output(const std::filesystem::path& file, const std::function<void(std::ostream&)>& write);

/// Prints the summary, then writes the page if `page_file` is set. If it is "-", prints only the page.
void write_summary_and_page(const std::function<void(std::ostream&)>& write_summary,
                            const std::optional<std::string>& page_file,
                            const std::function<void(std::ostream&)>& write_page);

/// Throws if `file` is not writable or would overwrite one of `inputs`.
void check_output_file(const std::filesystem::path& file, const std::vector<std::filesystem::path>& inputs);
/// The same, but also throws if `page` is named like an input.
void check_page_file(const std::filesystem::path& page, const std::vector<std::filesystem::path>& inputs);

/// Whether any of `files` resolves to the same file as `file`.
bool contains_equivalent_path(const std::filesystem::path& file,
                              const std::vector<std::filesystem::path>& files);

}  // namespace ashlar::tools::command
