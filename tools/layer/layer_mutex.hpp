#pragma once

#include <pthread.h>

#include <mutex>

namespace ashlar::tools::layer {

/// Guards all of the layer's state. `fork` acquires it, so that a child inherits consistent state and no lock
/// that another thread holds.
inline std::mutex& get_layer_mutex() {
    static std::mutex mutex;
    [[maybe_unused]] static const int registration =
        pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
    return mutex;
}

}  // namespace ashlar::tools::layer
