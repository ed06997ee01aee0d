#pragma once

#include <ashlar/host_memory.hpp>
#include <ashlar/result.hpp>

#include <cstdint>
#include <string_view>

namespace ashlar::detail {

/// Builds compact JSON in host memory. After a failed allocation it ignores all writes, and `finish` fails.
class JsonWriter {
public:
    explicit JsonWriter(const HostMemory& host) : text_(nullptr, host) {}

    /// The key needs no escaping.
    JsonWriter& write_key(std::string_view name);
    JsonWriter& write_escaped_key(std::string_view name);
    /// A key such as "Heap 0".
    JsonWriter& write_key(std::string_view prefix, std::uint64_t index);

    /// `bracket` is '{' or '[', and '}' or ']'.
    void open(char bracket);
    void close(char bracket);
    void write_number(std::uint64_t value);
    /// `value` / 1000, with three decimals.
    void write_thousandths(std::uint64_t value);
    void write_string(std::string_view value) { write_string({}, value); }
    void write_string(std::string_view plain_prefix, std::string_view value);
    /// A string such as "file.cpp:12".
    void write_location(std::string_view file, std::uint64_t line);
    /// A string of 16 hexadecimal digits.
    void write_address(const void* pointer);
    /// Appends the values that `other` has written.
    void splice(const JsonWriter& other);

    Result<Owned<char>> finish();

private:
    void begin_item();
    void append_digits(std::uint64_t value);
    void append_escaped(std::string_view value);
    void append(std::string_view piece);
    void append(char character);
    bool grow(std::size_t extra);

    Owned<char> text_;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
    bool needs_comma_ = false;
    bool has_failed_ = false;
};

}  // namespace ashlar::detail
