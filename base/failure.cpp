// The messages of the most recent failures, in a static ring buffer.
#include <ashlar/detail/failure.hpp>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <mutex>

namespace ashlar::detail {
namespace {

constexpr std::size_t message_capacity = 1024;
using MessageText = std::array<char, 384>;

struct StoredMessage {
    std::uint32_t id = 0;
    bool is_formatted = false;
    const char* format = nullptr;
    std::array<MessageArgument, max_message_arguments> arguments;
};

std::mutex message_mutex;
std::uint32_t last_message_id = 0;
std::array<StoredMessage, message_capacity> stored_messages;
// A separate array, so that its pages are touched only when a message is read.
std::array<MessageText, message_capacity> message_texts;

/// Truncates at the capacity of `text`.
template <class... Values>
void append_formatted(MessageText& text, const char* format, Values... values) {
    const std::size_t length = std::strlen(text.data());
    std::snprintf(text.data() + length, text.size() - length, format, values...);
}

void append_argument(MessageText& text, const MessageArgument& argument) {
    switch (argument.type) {
        case MessageArgument::Type::unsigned_integer:
            return append_formatted(text, "%" PRIu64, argument.unsigned_integer);
        case MessageArgument::Type::signed_integer:
            return append_formatted(text, "%" PRId64, argument.signed_integer);
        case MessageArgument::Type::fraction:
            return append_formatted(text, "%g", argument.fraction);
        case MessageArgument::Type::string:
            return append_formatted(text, "%s", argument.string);
    }
}

void format_message(Error error, const StoredMessage& message, MessageText& text) {
    text[0] = '\0';
    append_formatted(text, "%s: ", describe(error));
    const char* remaining = message.format;
    for (const MessageArgument& argument : message.arguments) {
        const char* placeholder = std::strstr(remaining, "{}");
        if (!placeholder) break;
        append_formatted(text, "%.*s", static_cast<int>(placeholder - remaining), remaining);
        append_argument(text, argument);
        remaining = placeholder + 2;
    }
    append_formatted(text, "%s", remaining);
}

}  // namespace

Failure store_message(Error error, const char* format, const MessageArgument* arguments, std::size_t count) {
    const std::lock_guard guard(message_mutex);
    last_message_id = last_message_id % Failure::max_message_id + 1;
    StoredMessage& message = stored_messages[last_message_id % message_capacity];
    message.id = last_message_id;
    message.is_formatted = false;
    message.format = format;
    std::copy_n(arguments, count, message.arguments.begin());
    return {error, last_message_id};
}

const char* Failure::get_message() const {
    const std::uint32_t id = static_cast<std::uint32_t>(bits_) >> 8;
    const std::lock_guard guard(message_mutex);
    StoredMessage& message = stored_messages[id % message_capacity];
    if (id == 0 || message.id != id) return describe(get_error());
    MessageText& text = message_texts[id % message_capacity];
    if (!message.is_formatted) format_message(get_error(), message, text);
    message.is_formatted = true;
    return text.data();
}

}  // namespace ashlar::detail
