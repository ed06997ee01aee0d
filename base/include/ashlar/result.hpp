#pragma once

#include <ashlar/detail/failure.hpp>
#include <ashlar/detail/xlib_status.hpp>

#include <utility>

namespace ashlar {

/// Success, or the cause of a failure.
class [[nodiscard]] Status {
public:
    constexpr Status(Error error = Error::none) : failure_(error) {}
    constexpr Status(detail::Failure failure) : failure_(failure) {}

    constexpr explicit operator bool() const { return failure_.get_error() == Error::none; }
    constexpr Error error() const { return failure_.get_error(); }
    /// `describe(error())`, followed by the parameters and values at fault. Those are kept for the last 1,024
    /// failures of the process: copy the text to keep it longer.
    const char* message() const { return failure_.get_message(); }
    ASHLAR_INLINE constexpr detail::Failure get_failure() const { return failure_; }

private:
    detail::Failure failure_;
};

/// A value, or the cause of a failure. A failed result holds an empty `T`, so reading it is harmless.
template <class T>
class [[nodiscard]] Result {
public:
    constexpr Result(T value) : value_(std::move(value)) {}
    constexpr Result(Error error) : failure_(error) {}
    constexpr Result(detail::Failure failure) : failure_(failure) {}

    constexpr explicit operator bool() const { return failure_.get_error() == Error::none; }
    constexpr Error error() const { return failure_.get_error(); }
    /// See `Status::message`.
    const char* message() const { return failure_.get_message(); }
    ASHLAR_INLINE constexpr detail::Failure get_failure() const { return failure_; }

    constexpr T& operator*() & { return value_; }
    constexpr const T& operator*() const& { return value_; }
    constexpr T operator*() && { return std::move(value_); }
    constexpr T* operator->() { return &value_; }
    constexpr const T* operator->() const { return &value_; }

private:
    T value_{};
    detail::Failure failure_;
};

/// A `Status`, for code in which Xlib has defined that name as a macro.
template <>
class [[nodiscard]] Result<void> : public Status {
public:
    using Status::Status;
    constexpr Result(const Status& status) : Status(status) {}
};

}  // namespace ashlar

/// Returns the failure of a `Status` or `Result`, with its message, from the enclosing function.
#define ASHLAR_TRY(outcome)                                                           \
    do {                                                                              \
        if (const ::ashlar::detail::Failure ashlar_failure = (outcome).get_failure(); \
            ASHLAR_UNLIKELY(ashlar_failure.get_error() != ::ashlar::Error::none))     \
            return ashlar_failure;                                                    \
    } while (false)
