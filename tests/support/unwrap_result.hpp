#pragma once

#include <ashlar/result.hpp>

#include <stdexcept>
#include <utility>

namespace ashlar::test {

/// Returns the value, or throws the error message. Unlike Catch2's macros, it is thread-safe and cheap in
/// loops.
template <class T>
T unwrap_result(Result<T> result) {
    if (!result) throw std::runtime_error(result.message());
    return std::move(*result);
}

inline void unwrap_result(Status status) {
    if (!status) throw std::runtime_error(status.message());
}

}  // namespace ashlar::test
