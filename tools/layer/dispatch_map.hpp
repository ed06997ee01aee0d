#pragma once

#include "layer/layer_mutex.hpp"

#include <memory>
#include <unordered_map>

namespace ashlar::tools::layer {

/// The layer's state for each instance or device. Thread-safe. The key is the loader's dispatch table
/// pointer, which a queue shares with its device, and a physical device with its instance.
template <class State>
class DispatchMap {
public:
    /// Never destroyed, since programs call Vulkan from their own static destructors.
    static DispatchMap& get_singleton() {
        static auto* const map = new DispatchMap;
        return *map;
    }

    void add_state(const void* handle, std::unique_ptr<State> state) {
        const std::scoped_lock lock(get_layer_mutex());
        states_[get_dispatch_key(handle)].swap(state);  // A replaced state is destroyed after the unlock.
    }

    State& get_state(const void* handle) {
        const std::scoped_lock lock(get_layer_mutex());
        return *states_.at(get_dispatch_key(handle));
    }

    std::unique_ptr<State> extract_state(const void* handle) {
        const std::scoped_lock lock(get_layer_mutex());
        return std::move(states_.extract(get_dispatch_key(handle)).mapped());
    }

private:
    static const void* get_dispatch_key(const void* handle) {
        return *static_cast<const void* const*>(handle);
    }

    std::unordered_map<const void*, std::unique_ptr<State>> states_;
};

}  // namespace ashlar::tools::layer
