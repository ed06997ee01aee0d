#pragma once

#include <cstdint>
#include <filesystem>
#include <istream>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ashlar::tools::trace {

/// Its message is `file:line: cause`, or `file: cause` if the file can't be opened.
struct ReadError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Splits a stream into lines, in constant memory. A line ends with LF, CRLF, CR or the end of the stream.
class LineReader {
public:
    explicit LineReader(const std::filesystem::path& file);
    LineReader(std::unique_ptr<std::istream> stream, std::string name);

    /// The next line, valid until the next call. Throws if it is longer than `max_line_bytes`.
    std::optional<std::string_view> next();
    /// Throws a `ReadError` for the current line: `cause`, unless the line shows that the file isn't text.
    [[noreturn]] void fail(std::string_view cause) const;

    std::uint64_t line_number() const { return line_number_; }
    std::uint64_t bytes_read() const { return bytes_buffered_ - pending_.size(); }

private:
    void refill();

    std::unique_ptr<std::istream> stream_;
    std::string name_;
    std::vector<char> buffer_;
    std::string_view pending_;
    std::string_view line_;
    std::uint64_t line_number_ = 0;
    std::uint64_t bytes_buffered_ = 0;
};

}  // namespace ashlar::tools::trace
