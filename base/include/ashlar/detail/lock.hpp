#pragma once

#include <ashlar/detail/compiler.hpp>

#include <atomic>
#include <cstdint>
#include <mutex>

namespace ashlar::detail {

/// Costs one atomic operation where std::mutex costs two, and none when the caller synchronises.
class Lock {
    enum class State : std::uint8_t { unlocked, locked, reserved };

public:
    /// While it exists, only the constructing thread can take the lock. The lock is not held meanwhile, so
    /// that thread may run a callback that takes it. Reservations nest.
    class Reservation {
    public:
        explicit Reservation(Lock& lock);
        Reservation(const Reservation&) = delete;
        Reservation& operator=(const Reservation&) = delete;
        ~Reservation();

    private:
        Lock& lock_;
        State previous_state_;
    };

    explicit Lock(bool is_needed) : is_needed_(is_needed) {}

    bool try_lock() { return ASHLAR_UNLIKELY(!is_needed_) || try_lock_from(State::unlocked); }
    void lock() {
        if (ASHLAR_UNLIKELY(!try_lock())) wait_and_lock();
    }
    void unlock() { state_.store(state_after_unlock_, std::memory_order_release); }

private:
    bool try_lock_from(State expected) {
        return state_.compare_exchange_strong(expected, State::locked, std::memory_order_acquire,
                                              std::memory_order_relaxed);
    }
    void wait_and_lock();

    std::atomic<State> state_{State::unlocked};
    State state_after_unlock_ = State::unlocked;  // guarded by the lock
    const bool is_needed_;
    std::atomic<const void*> reserving_thread_{nullptr};
};

using Guard = std::lock_guard<Lock>;

}  // namespace ashlar::detail
