#pragma once

#include <ashlar/detail/compiler.hpp>
#include <ashlar/error.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace ashlar::detail {

/// An `Error`, the id of its message and the driver's VkResult, packed so that they fit one register.
class Failure {
public:
    static constexpr std::uint32_t max_message_id = (1U << 24) - 1;

    ASHLAR_INLINE constexpr Failure(Error error = Error::none) : bits_(static_cast<std::uint8_t>(error)) {}
    constexpr Failure(Error error, std::uint32_t message_id)
        : bits_(static_cast<std::uint8_t>(error) | message_id << 8) {}
    /// For ASHLAR_TRY in a function that returns an `Error`.
    constexpr operator Error() const { return get_error(); }

    ASHLAR_INLINE constexpr Error get_error() const { return static_cast<Error>(bits_ & UINT8_MAX); }
    /// 0 unless a Vulkan call failed.
    constexpr std::int32_t get_driver_result() const { return static_cast<std::int32_t>(bits_ >> 32); }
    constexpr Failure with_driver_result(std::int32_t result) const {
        Failure failure;
        failure.bits_ = (bits_ & UINT32_MAX) | std::uint64_t{static_cast<std::uint32_t>(result)} << 32;
        return failure;
    }
    const char* get_message() const;

private:
    std::uint64_t bits_;
};

/// The value of one placeholder: an integer, a fraction, or a string with static storage duration.
struct MessageArgument {
    enum class Type : std::uint8_t { unsigned_integer, signed_integer, fraction, string };

    constexpr MessageArgument() : unsigned_integer(0) {}
    constexpr MessageArgument(const char* value) : type(Type::string), string(value) {}
    constexpr MessageArgument(double value) : type(Type::fraction), fraction(value) {}
    template <class T, std::enable_if_t<std::is_unsigned_v<T>, int> = 0>
    constexpr MessageArgument(T value) : unsigned_integer(value) {}
    template <class T, std::enable_if_t<std::is_enum_v<T> || std::is_same_v<T, int>, int> = 0>
    constexpr MessageArgument(T value) : type(Type::signed_integer), signed_integer(value) {}

    Type type = Type::unsigned_integer;
    union {
        std::uint64_t unsigned_integer;
        std::int64_t signed_integer;
        double fraction;
        const char* string;
    };
};

inline constexpr std::size_t max_message_arguments = 8;

Failure store_message(Error error, const char* format, const MessageArgument* arguments, std::size_t count);

/// A failure whose message is `describe(error)`, followed by `format` with an argument for each "{}".
/// It allocates no memory, and formats nothing until the message is read.
template <class... Arguments>
ASHLAR_COLD Failure make_failure(Error error, const char* format, Arguments... arguments) {
    static_assert(sizeof...(Arguments) <= max_message_arguments);
    const MessageArgument list[] = {arguments..., {}};
    return store_message(error, format, list, sizeof...(Arguments));
}

}  // namespace ashlar::detail
