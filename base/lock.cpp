#include <ashlar/detail/lock.hpp>

#include <chrono>
#include <thread>
#include <utility>

namespace ashlar::detail {
namespace {

const void* get_thread_id() {
    static thread_local const char marker = 0;
    return &marker;
}

}  // namespace

Lock::Reservation::Reservation(Lock& lock) : lock_(lock) {
    const Guard guard(lock_);
    previous_state_ = std::exchange(lock_.state_after_unlock_, State::reserved);
    lock_.reserving_thread_.store(get_thread_id(), std::memory_order_relaxed);
}

Lock::Reservation::~Reservation() {
    const Guard guard(lock_);
    lock_.state_after_unlock_ = previous_state_;
    if (previous_state_ == State::unlocked) lock_.reserving_thread_.store(nullptr, std::memory_order_relaxed);
}

void Lock::wait_and_lock() {
    constexpr unsigned spin_count = 1000;  // about a microsecond: many times the usual hold time
    constexpr unsigned yield_count = 64;
    const bool is_reserver = reserving_thread_.load(std::memory_order_relaxed) == get_thread_id();
    const State expected = is_reserver ? State::reserved : State::unlocked;
    for (unsigned attempt = 0; state_.load(std::memory_order_relaxed) != expected || !try_lock_from(expected);
         ++attempt) {
        // Only a sleep lets an owner of lower priority run.
        if (attempt >= spin_count + yield_count) {
            std::this_thread::sleep_for(std::chrono::microseconds(50));
        } else if (attempt >= spin_count) {
            std::this_thread::yield();
        }
    }
}

}  // namespace ashlar::detail
