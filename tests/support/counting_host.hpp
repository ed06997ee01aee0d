#pragma once

#include <ashlar/host_memory.hpp>

#include <cstddef>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace ashlar::test {

/// Counts host allocations, and injects a failure at a chosen call.
class CountingHost {
public:
    void* allocate(std::size_t size) {
        const std::scoped_lock lock(mutex_);
        if (calls_++ == failing_call_) return nullptr;
        void* memory = std::malloc(size);
        sizes_[memory] = size;
        live_bytes_ += size;
        return memory;
    }

    void free(void* memory) {
        const std::scoped_lock lock(mutex_);
        live_bytes_ -= sizes_.at(memory);
        sizes_.erase(memory);
        std::free(memory);
    }

    HostMemory get_host_memory() {
        return {this,
                [](void* self, std::size_t size) { return static_cast<CountingHost*>(self)->allocate(size); },
                [](void* self, void* memory) { static_cast<CountingHost*>(self)->free(memory); }};
    }

    /// The next `successes` allocations succeed, and the one after them fails.
    void fail_after(std::size_t successes) { failing_call_ = calls_ + successes; }
    void stop_failing() { failing_call_.reset(); }
    bool has_failed() const { return failing_call_ && calls_ > *failing_call_; }

    std::size_t get_call_count() const { return calls_; }
    std::size_t get_live_bytes() const { return live_bytes_; }

private:
    std::mutex mutex_;
    std::unordered_map<void*, std::size_t> sizes_;
    std::size_t calls_ = 0;
    std::size_t live_bytes_ = 0;
    std::optional<std::size_t> failing_call_;
};

}  // namespace ashlar::test
