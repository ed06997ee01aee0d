#pragma once

#include "vulkan_backend/context/epoch_tracker.hpp"

namespace ashlar::detail {

/// Items that wait for an epoch to complete, oldest first. Each stores the epoch in its own `last_use`.
template <class T>
class DeferredReleaseQueue : private IntrusiveQueue<T> {
public:
    void push(T& item, const EpochTracker& epochs) {
        item.last_use = epochs.get_current_epoch();
        IntrusiveQueue<T>::push(item);
    }

    using IntrusiveQueue<T>::pop;
    /// Null unless `is_complete` holds for the epoch of the oldest item.
    template <class IsComplete>
    T* pop_completed(const IsComplete& is_complete) {
        return !this->is_empty() && is_complete(this->get_front()->last_use) ? pop() : nullptr;
    }
};

}  // namespace ashlar::detail
