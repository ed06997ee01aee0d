#pragma once

#include <utility>

namespace ashlar::detail {

/// A FIFO that links items through their own `next`, so that adding one can't fail.
template <class T>
class IntrusiveQueue {
public:
    void push(T& item) {
        item.next = nullptr;
        link(&item, &item);
    }
    void append(IntrusiveQueue other) {
        if (other.first_) link(other.first_, other.last_);
    }

    /// Both return null if the queue is empty.
    T* get_front() const { return first_; }
    T* pop() { return first_ ? std::exchange(first_, first_->next) : nullptr; }
    bool is_empty() const { return first_ == nullptr; }

private:
    void link(T* first, T* last) {
        (first_ ? last_->next : first_) = first;
        last_ = last;
    }

    T* first_ = nullptr;
    T* last_ = nullptr;
};

}  // namespace ashlar::detail
