#pragma once

namespace ashlar::detail {

/// Links items through two of their own members, so that adding one can't fail. Newest first.
template <class T, T* T::* previous = &T::previous, T* T::* next = &T::next>
class IntrusiveList {
public:
    /// Stays valid when the item that it points to is removed.
    class Iterator {
    public:
        explicit Iterator(T* item) : item_(item), next_(item ? item->*next : nullptr) {}
        T& operator*() const { return *item_; }
        void operator++() { *this = Iterator(next_); }
        bool operator!=(const Iterator& other) const { return item_ != other.item_; }

    private:
        T* item_;
        T* next_;
    };

    Iterator begin() const { return Iterator(first_); }
    Iterator end() const { return Iterator(nullptr); }

    bool is_empty() const { return first_ == nullptr; }
    /// Null if the list is empty.
    T* get_oldest() const { return last_; }

    void push(T& item) {
        item.*previous = nullptr;
        item.*next = first_;
        (first_ ? first_->*previous : last_) = &item;
        first_ = &item;
    }

    void remove(T& item) {
        (item.*previous ? item.*previous->*next : first_) = item.*next;
        (item.*next ? item.*next->*previous : last_) = item.*previous;
    }

private:
    T* first_ = nullptr;
    T* last_ = nullptr;
};

}  // namespace ashlar::detail
