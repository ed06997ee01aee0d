#include "vulkan_backend/diagnostics/json_writer.hpp"

#include <ashlar/detail/compiler.hpp>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace ashlar::detail {
namespace {

constexpr char to_hex_digit(std::uint64_t value) { return "0123456789ABCDEF"[value & 15]; }

/// The length of the multi-byte character that `text` begins with, or 0 if it is ill-formed (RFC 3629).
std::size_t get_utf8_length(std::string_view text) {
    const auto byte = [&](std::size_t index) { return static_cast<unsigned char>(text[index]); };
    const unsigned lead = byte(0);
    const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
    for (std::size_t index = 1; index < length; ++index) {
        if ((byte(index) & 0xC0) != 0x80) return 0;
    }
    const unsigned start = lead << 8 | byte(1);
    const bool is_overlong = (lead == 0xE0 && start < 0xE0A0) || (lead == 0xF0 && start < 0xF090);
    const bool is_surrogate = lead == 0xED && start >= 0xEDA0;
    return is_overlong || is_surrogate || start >= 0xF490 ? 0 : length;
}

}  // namespace

ASHLAR_NOINLINE bool JsonWriter::grow(std::size_t extra) {
    const HostMemory& host = text_.get_deleter();
    const std::size_t capacity = (std::max)({size_ + extra, 2 * capacity_, std::size_t{4096}});
    char* larger = has_failed_ ? nullptr : static_cast<char*>(host.allocate(host.context, capacity));
    has_failed_ = !larger;
    if (has_failed_) return false;
    std::copy_n(text_.get(), size_, larger);
    text_.reset(larger);
    capacity_ = capacity;
    return true;
}

ASHLAR_INLINE void JsonWriter::append(std::string_view piece) {
    if (ASHLAR_UNLIKELY(piece.size() > capacity_ - size_) && !grow(piece.size())) return;
    std::copy(piece.begin(), piece.end(), text_.get() + size_);
    size_ += piece.size();
}

ASHLAR_INLINE void JsonWriter::append(char character) { append({&character, 1}); }

void JsonWriter::append_digits(std::uint64_t value) {
    char digits[20];
    const char* end = std::to_chars(std::begin(digits), std::end(digits), value).ptr;
    append({digits, static_cast<std::size_t>(end - digits)});
}

void JsonWriter::append_escaped(std::string_view value) {
    while (!value.empty()) {
        const auto first = static_cast<unsigned char>(value[0]);
        const std::size_t length = first < 0x80 ? 1 : get_utf8_length(value);
        if (length == 0) {
            append("\\uFFFD");
        } else if (first < 0x20) {
            const char escape[] = {'\\', 'u', '0', '0', to_hex_digit(first / 16U), to_hex_digit(first)};
            append({escape, sizeof escape});
        } else {
            if (first == '"' || first == '\\') append('\\');
            append(value.substr(0, length));
        }
        value.remove_prefix((std::max)(length, std::size_t{1}));
    }
}

void JsonWriter::begin_item() {
    if (std::exchange(needs_comma_, true)) append(',');
}

JsonWriter& JsonWriter::write_key(std::string_view name) {
    begin_item();
    append('"');
    append(name);
    append("\": ");
    needs_comma_ = false;
    return *this;
}

JsonWriter& JsonWriter::write_key(std::string_view prefix, std::uint64_t index) {
    begin_item();
    append('"');
    append(prefix);
    append_digits(index);
    append("\": ");
    needs_comma_ = false;
    return *this;
}

JsonWriter& JsonWriter::write_escaped_key(std::string_view name) {
    write_string(name);
    append(": ");
    needs_comma_ = false;
    return *this;
}

void JsonWriter::open(char bracket) {
    if (std::exchange(needs_comma_, false)) append(",\n");
    append(bracket);
}

void JsonWriter::close(char bracket) {
    append(bracket);
    needs_comma_ = true;
}

void JsonWriter::write_number(std::uint64_t value) {
    begin_item();
    append_digits(value);
}

void JsonWriter::write_thousandths(std::uint64_t value) {
    write_number(value / 1000);
    const char decimals[] = {'.', to_hex_digit(value / 100 % 10), to_hex_digit(value / 10 % 10),
                             to_hex_digit(value % 10)};
    append({decimals, sizeof decimals});
}

void JsonWriter::write_string(std::string_view plain_prefix, std::string_view value) {
    begin_item();
    append('"');
    append(plain_prefix);
    append_escaped(value);
    append('"');
}

void JsonWriter::write_location(std::string_view file, std::uint64_t line) {
    begin_item();
    append('"');
    append_escaped(file);
    append(':');
    append_digits(line);
    append('"');
}

void JsonWriter::write_address(const void* pointer) {
    char digits[16];
    auto value = std::uint64_t{reinterpret_cast<std::uintptr_t>(pointer)};
    for (std::size_t index = sizeof digits; index-- != 0; value >>= 4) digits[index] = to_hex_digit(value);
    write_string({digits, sizeof digits}, {});
}

void JsonWriter::splice(const JsonWriter& other) {
    has_failed_ = has_failed_ || other.has_failed_;
    if (other.size_ == 0) return;
    begin_item();
    append({other.text_.get(), other.size_});
}

Result<Owned<char>> JsonWriter::finish() {
    append('\0');
    if (has_failed_) return Error::out_of_host_memory;
    return std::move(text_);
}

}  // namespace ashlar::detail
