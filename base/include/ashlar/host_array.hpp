#pragma once

#include <ashlar/detail/xlib_status.hpp>
#include <ashlar/host_memory.hpp>
#include <ashlar/result.hpp>

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <memory>
#include <utility>

namespace ashlar {

/// A growing array in `HostMemory`. It replaces std::vector, which can't report a failed allocation without
/// exceptions. Not thread-safe.
template <class T>
class HostArray {
public:
    explicit HostArray(const HostMemory& host = {}) : host_(host) {}
    HostArray(HostArray&& other) noexcept { swap(other); }
    HostArray& operator=(HostArray&& other) noexcept {
        swap(other);
        return *this;
    }
    ~HostArray() {
        clear();
        if (items_) host_.free(host_.context, items_);
    }

    /// Once this succeeds, the array grows to `count` items without failing.
    Status reserve(std::size_t count) {
        if (count <= capacity_) return {};
        const std::size_t capacity = (std::max)(count, capacity_ + capacity_ / 2);
        if (capacity > SIZE_MAX / 2 / item_size) return Error::out_of_host_memory;
        T* items = static_cast<T*>(host_.allocate(host_.context, capacity * item_size));
        if (!items) return Error::out_of_host_memory;
        std::uninitialized_move(begin(), end(), items);
        std::destroy(begin(), end());
        if (items_) host_.free(host_.context, items_);
        items_ = items;
        capacity_ = capacity;
        return {};
    }

    /// Adds value-initialised items until there are at least `count`.
    Status grow_to(std::size_t count) {
        ASHLAR_TRY(reserve(count));
        for (; size_ < count; ++size_) new (items_ + size_) T();
        return {};
    }

    Status push_back(T item) {
        ASHLAR_TRY(reserve(size_ + 1));
        push_reserved(std::move(item));
        return {};
    }

    /// Appends within the capacity that `reserve` has allocated.
    void push_reserved(T item) {
        assert(size_ < capacity_);
        new (items_ + size_++) T(std::move(item));
    }

    void erase(T* first, T* last) {
        if (first != last) shrink_to(static_cast<std::size_t>(std::move(last, end(), first) - items_));
    }
    void shrink_to(std::size_t count) {
        std::destroy(items_ + count, end());
        size_ = count;
    }
    void pop_back() { shrink_to(size_ - 1); }
    void clear() { shrink_to(0); }

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    T* data() { return items_; }
    ASHLAR_INLINE const T* data() const { return items_; }
    T* begin() { return items_; }
    T* end() { return items_ + size_; }
    const T* begin() const { return items_; }
    const T* end() const { return items_ + size_; }
    T& back() { return (*this)[size_ - 1]; }
    const T& back() const { return (*this)[size_ - 1]; }
    T& operator[](std::size_t index) {
        assert(index < size_);
        return items_[index];
    }
    const T& operator[](std::size_t index) const {
        assert(index < size_);
        return items_[index];
    }

private:
    static constexpr std::size_t item_size = sizeof(T[1]);

    void swap(HostArray& other) noexcept {
        std::swap(items_, other.items_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
        std::swap(host_, other.host_);
    }

    T* items_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
    HostMemory host_;
};

}  // namespace ashlar
