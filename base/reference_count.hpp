#pragma once

#include <atomic>
#include <cstdint>

namespace ashlar::detail {

/// An intrusive reference count. It starts at 1, for the creator of the object.
template <class Counter>
class BasicReferenceCount {
public:
    void add() { ++count_; }
    bool has_references() const { return count_ != 0; }
    /// Returns true if that was the last reference. The caller then destroys the object.
    [[nodiscard]] bool release() { return --count_ == 0; }

private:
    Counter count_{1};
};

/// For an object that is guarded by a lock, or used by one thread at a time.
using ReferenceCount = BasicReferenceCount<std::uint64_t>;
using AtomicReferenceCount = BasicReferenceCount<std::atomic<std::uint64_t>>;

}  // namespace ashlar::detail
