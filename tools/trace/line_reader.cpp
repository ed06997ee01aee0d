#include "trace/line_reader.hpp"

#include "trace/trace.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <format>
#include <fstream>
#include <system_error>

namespace ashlar::tools::trace {
namespace {

constexpr std::size_t buffer_bytes = 16 * max_line_bytes;
constexpr std::string_view utf8_bom = "\xEF\xBB\xBF";

std::unique_ptr<std::istream> open_trace(const std::filesystem::path& file) {
    std::error_code ignored;
    if (std::filesystem::is_directory(file, ignored))
        throw ReadError(file.string() + ": is a directory, not a trace");
    auto stream = std::make_unique<std::ifstream>(file, std::ios::binary);
    if (!*stream) throw ReadError(file.string() + ": cannot open: " + std::generic_category().message(errno));
    return stream;
}

}  // namespace

LineReader::LineReader(const std::filesystem::path& file) : LineReader(open_trace(file), file.string()) {}

LineReader::LineReader(std::unique_ptr<std::istream> stream, std::string name)
    : stream_(std::move(stream)), name_(std::move(name)), buffer_(buffer_bytes) {}

/// Moves the pending bytes to the front and appends more input.
void LineReader::refill() {
    const std::size_t pending_bytes = pending_.size();
    line_ = {};
    if (pending_bytes > 0) std::memmove(buffer_.data(), pending_.data(), pending_bytes);
    stream_->read(buffer_.data() + pending_bytes,
                  static_cast<std::streamsize>(buffer_.size() - pending_bytes));
    if (stream_->bad()) fail("reading failed");
    const auto new_bytes = static_cast<std::size_t>(stream_->gcount());
    bytes_buffered_ += new_bytes;
    pending_ = {buffer_.data(), pending_bytes + new_bytes};
}

std::optional<std::string_view> LineReader::next() {
    // With the longest line and its CRLF in the buffer, no line straddles a refill.
    if (pending_.size() < max_line_bytes + 2 && !stream_->eof()) refill();
    if (line_number_ == 0 && pending_.starts_with(utf8_bom)) pending_.remove_prefix(utf8_bom.size());
    if (pending_.empty()) return std::nullopt;

    ++line_number_;
    const auto end = std::ranges::find_if(pending_, [](char c) { return c == '\n' || c == '\r'; });
    line_ = {pending_.begin(), end};
    if (line_.size() > max_line_bytes) fail(std::format("line is longer than {} bytes", max_line_bytes));
    pending_.remove_prefix(line_.size());
    if (pending_.starts_with('\r')) pending_.remove_prefix(1);
    if (pending_.starts_with('\n')) pending_.remove_prefix(1);
    return line_;
}

void LineReader::fail(std::string_view cause) const {
    const auto is_binary = [](unsigned char c) { return c < ' ' && c != '\t'; };
    if (line_.starts_with("\xFF\xFE") || line_.starts_with("\xFE\xFF")) {
        cause = "the file is UTF-16; save it as UTF-8";
    } else if (std::ranges::any_of(line_, is_binary)) {
        cause = "binary data or a control character; a trace is plain UTF-8 text";
    }
    throw ReadError(std::format("{}:{}: {}", name_, std::max<std::uint64_t>(line_number_, 1), cause));
}

}  // namespace ashlar::tools::trace
