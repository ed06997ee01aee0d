// Tags: categories of allocations, each with counters for an overlay and an optional soft budget.
#pragma once

#include <ashlar/options.hpp>

#include <cstdint>

namespace ashlar {

class Tag;

/// Of the allocations, aliases and slices that have one tag.
struct TagUsage {
    std::uint64_t live_bytes = 0;  ///< Includes allocations whose destruction is deferred.
    std::uint64_t peak_bytes = 0;
    std::uint64_t allocation_count = 0;
};

/// A threshold on a tag's `live_bytes`. No allocation fails because of it.
struct SoftBudget {
    std::uint64_t bytes = UINT64_MAX;
    void* context = nullptr;
    /// Called each time that `live_bytes` goes from at most `bytes` to more, on the thread that caused it. It
    /// may call the library, as `Hooks` may.
    void (*on_exceeded)(void* context, Tag tag) = nullptr;
};

/// A category from `Allocator::create_tag`, valid until the allocator is destroyed. Every call is thread-safe
/// and takes constant time. The accessors of an empty tag return null or 0.
class Tag : public TagRef {
public:
    Tag() = default;
    explicit Tag(detail::TagState* tag_state) : TagRef{tag_state} {}

    explicit operator bool() const { return state != nullptr; }
    bool operator==(const Tag& other) const { return state == other.state; }
    bool operator!=(const Tag& other) const { return state != other.state; }

    const char* get_name() const;
    /// Takes no lock, so the three values may be of slightly different times.
    TagUsage get_usage() const;
    /// UINT64_MAX if there is none.
    std::uint64_t get_soft_budget_bytes() const;
    /// Calls `budget.on_exceeded` at once if `live_bytes` is above `budget.bytes` and was within the
    /// previous budget.
    void set_soft_budget(const SoftBudget& budget) const;
};

/// While it exists, `tag` is the default for the allocations and slices that this thread creates in the tag's
/// allocator, also through vk_mem_alloc.h. Scopes nest, and one with an empty tag suspends the outer ones.
class TagScope {
public:
    explicit TagScope(Tag tag);
    TagScope(const TagScope&) = delete;
    TagScope& operator=(const TagScope&) = delete;
    ~TagScope();

private:
    Tag previous_tag_;
};

}  // namespace ashlar
