// The rules for calls that the user's callbacks make into the library.
#pragma once

#include <ashlar/detail/lock.hpp>
#include <ashlar/result.hpp>

#include <utility>

namespace ashlar::detail {

/// Marks the current thread as running a user callback: a hook, a visitor or the eviction callback.
class CallbackScope {
public:
    CallbackScope() { ++depth; }
    CallbackScope(const CallbackScope&) = delete;
    CallbackScope& operator=(const CallbackScope&) = delete;
    ~CallbackScope() { --depth; }

    static bool is_active() { return depth != 0; }
    /// Called before an allocation fires a hook, so that a hook that always allocates terminates.
    static Status check_depth() {
        constexpr unsigned max_depth = 8;
        if (depth < max_depth) return {};
        return make_failure(Error::nested_call, "callbacks that allocate are nested {} deep", depth);
    }

private:
    static inline thread_local unsigned depth = 0;
};

/// Calls `callback` unless it is null.
template <class Callback, class... Arguments>
void invoke_callback(Callback* callback, Arguments&&... arguments) {
    const CallbackScope scope;
    if (callback) callback(std::forward<Arguments>(arguments)...);
}

/// A growth lock makes threads share one new block, and is held across hooks. So a callback never waits for
/// it, and the code under it must be correct without it.
inline std::unique_lock<Lock> acquire_growth_lock(Lock& lock) {
    return CallbackScope::is_active() ? std::unique_lock(lock, std::try_to_lock) : std::unique_lock(lock);
}

/// Rejects a call on a single-threaded object from a callback that another call on that object has fired.
class ReentryGuard {
public:
    explicit ReentryGuard(bool& is_busy) : is_busy_(is_busy), was_busy_(std::exchange(is_busy, true)) {}
    ReentryGuard(const ReentryGuard&) = delete;
    ReentryGuard& operator=(const ReentryGuard&) = delete;
    ~ReentryGuard() { is_busy_ = was_busy_; }

    bool is_nested() const { return was_busy_; }
    Status check(const char* function_name) const {
        if (!ASHLAR_UNLIKELY(was_busy_)) return {};
        return make_failure(Error::nested_call, "{} was called during another call on the same object",
                            function_name);
    }

private:
    bool& is_busy_;
    const bool was_busy_;
};

}  // namespace ashlar::detail
