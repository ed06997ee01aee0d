#pragma once

#include <ashlar/result.hpp>

#include <stdexcept>
#include <string>

namespace ashlar::tools {

/// A failed `Status` or `Result` as an exception.
class ResultError : public std::runtime_error {
public:
    ResultError(Status status, const char* operation)
        : std::runtime_error((operation ? std::string(operation) + ": " : "") + status.message()),
          error(status.error()) {}

    Error error;
};

/// Throws a `ResultError` if `status` is a failure. The message starts with `operation`, unless that is null.
inline void unwrap_result(Status status, const char* operation = nullptr) {
    if (!status) [[unlikely]]
        throw ResultError(status, operation);
}

template <class T>
T unwrap_result(Result<T> result, const char* operation = nullptr) {
    unwrap_result(Status(result.get_failure()), operation);
    return *std::move(result);
}

}  // namespace ashlar::tools
