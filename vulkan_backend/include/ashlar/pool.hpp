#pragma once

#include <ashlar/result.hpp>
#include <ashlar/statistics.hpp>

#include <utility>

namespace ashlar {

namespace detail {
class Context;
}

/// Blocks of one memory type with settings of their own. Name it in `AllocationOptions::pool`. Thread-safe. A
/// pool that is dropped while it has allocations is destroyed with the last of them.
class Pool {
public:
    Pool() = default;
    Pool(detail::Context& context, detail::PoolState& state);
    Pool(Pool&& other) noexcept : context_(other.context_), state_(std::exchange(other.state_, nullptr)) {}
    Pool& operator=(Pool&& other) noexcept {
        Pool previous(std::move(other));
        std::swap(context_, previous.context_);
        std::swap(state_, previous.state_);
        return *this;
    }
    ~Pool() { reset(); }

    void reset();

    explicit operator bool() const { return state_ != nullptr; }
    operator PoolRef() const { return {state_}; }
    Usage usage() const;

private:
    detail::Context* context_ = nullptr;
    detail::PoolState* state_ = nullptr;
};

}  // namespace ashlar
