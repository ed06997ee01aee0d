#pragma once

#include <ashlar/detail/compiler.hpp>
#include <ashlar/host_memory.hpp>

#include <array>
#include <utility>

namespace ashlar::detail {

/// Objects in chunks that never move and are freed only with the pool, so that a stale handle reads an
/// object's state and not freed memory. Unused objects are linked through their own `next`.
template <class T>
class ObjectPool {
public:
    explicit ObjectPool(const HostMemory& host) : host_(host) {}
    ObjectPool(const ObjectPool&) = delete;
    ObjectPool& operator=(const ObjectPool&) = delete;
    ~ObjectPool() {
        while (chunks_) host_.destroy(std::exchange(chunks_, chunks_->previous));
    }

    /// The object has the values that it was recycled with. Null when host memory has run out.
    T* acquire() {
        if (ASHLAR_UNLIKELY(!first_unused_) && !add_chunk()) return nullptr;
        return std::exchange(first_unused_, first_unused_->next);
    }
    void recycle(T& object) { object.next = std::exchange(first_unused_, &object); }

    /// Visits unused objects too.
    template <class Visit>
    void for_each(const Visit& visit) {
        for (Chunk* chunk = chunks_; chunk; chunk = chunk->previous) {
            for (T& object : chunk->objects) visit(object);
        }
    }

private:
    struct Chunk {
        std::array<T, 64> objects;
        Chunk* previous = nullptr;
    };

    ASHLAR_NOINLINE bool add_chunk() {
        auto* chunk = host_.create<Chunk>();
        if (!chunk) return false;
        chunk->previous = std::exchange(chunks_, chunk);
        for (auto object = chunk->objects.rbegin(); object != chunk->objects.rend(); ++object)
            recycle(*object);
        return true;
    }

    T* first_unused_ = nullptr;
    Chunk* chunks_ = nullptr;
    const HostMemory& host_;
};

}  // namespace ashlar::detail
