#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <utility>

namespace ashlar {

/// The source from which the library allocates all of its host memory: by default, malloc and free. An
/// allocator calls these on any of its threads, several at once, and perhaps under its locks.
struct HostMemory {
    static void* system_allocate(void* context, std::size_t size);
    static void system_free(void* context, void* memory);

    void* context = nullptr;
    /// Returns memory aligned as malloc's is, or null.
    void* (*allocate)(void* context, std::size_t size) = system_allocate;
    /// Never given null.
    void (*free)(void* context, void* memory) = system_free;

    /// A new object, or null when memory has run out.
    template <class T, class... Arguments>
    T* create(Arguments&&... arguments) const {
        static_assert(alignof(T) <= alignof(std::max_align_t));
        void* memory = allocate(context, sizeof(T));
        return memory ? new (memory) T(std::forward<Arguments>(arguments)...) : nullptr;
    }

    template <class T>
    void destroy(T* object) const {
        if (!object) return;
        const HostMemory host = *this;  // `this` may live inside the object
        object->~T();
        host.free(host.context, object);
    }

    /// With this, a HostMemory is the deleter of `Owned`.
    template <class T>
    void operator()(T* object) const {
        destroy(object);
    }
};

template <class T>
using Owned = std::unique_ptr<T, HostMemory>;

/// Null when memory has run out.
template <class T, class... Arguments>
Owned<T> make_owned(const HostMemory& host, Arguments&&... arguments) {
    return Owned<T>(host.create<T>(std::forward<Arguments>(arguments)...), host);
}

/// Null when memory has run out.
inline Owned<char> copy_string(const HostMemory& host, const char* text) {
    const std::size_t size = std::strlen(text) + 1;
    Owned<char> copy(static_cast<char*>(host.allocate(host.context, size)), host);
    if (copy) std::memcpy(copy.get(), text, size);
    return copy;
}

}  // namespace ashlar
