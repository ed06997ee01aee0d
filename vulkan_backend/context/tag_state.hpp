#pragma once

#include <ashlar/detail/lock.hpp>
#include <ashlar/host_memory.hpp>
#include <ashlar/origin.hpp>
#include <ashlar/tag.hpp>

#include <atomic>

namespace ashlar::detail {

class Context;

/// The tag and origin of an allocation, an alias or a slice. Objects without an origin share their tag's
/// label, so tagging allocates no host memory.
struct Label {
    TagState* tag = nullptr;
    /// One object owns this label, and the text of `origin.file` follows it in the same host allocation.
    bool has_origin = false;
    Origin origin;
};

inline Tag get_tag(const Label* label) { return Tag(label ? label->tag : nullptr); }
inline const Origin* get_origin(const Label* label) {
    return label && label->has_origin ? &label->origin : nullptr;
}

/// The implementation of `Tag`. Thread-safe.
struct TagState {
    TagState(const Context& owner, Owned<char> tag_name) : context(&owner), name(std::move(tag_name)) {}

    /// Returns whether this exceeds the soft budget. The caller then calls `notify_budget_exceeded`.
    [[nodiscard]] ASHLAR_INLINE bool add_allocation(std::uint64_t size) {
        allocation_count.fetch_add(1, std::memory_order_relaxed);
        const std::uint64_t total_bytes = live_bytes.fetch_add(size, std::memory_order_relaxed) + size;
        return ASHLAR_UNLIKELY(total_bytes > peak_bytes.load(std::memory_order_relaxed) ||
                               total_bytes > budget_bytes.load(std::memory_order_relaxed)) &&
               record_growth(total_bytes, size);
    }
    ASHLAR_INLINE void remove_allocation(std::uint64_t size) {
        allocation_count.fetch_sub(1, std::memory_order_relaxed);
        live_bytes.fetch_sub(size, std::memory_order_relaxed);
    }
    /// Calls `SoftBudget::on_exceeded`, so the caller holds no lock.
    void notify_budget_exceeded();

    Label label{this};
    const Context* const context;
    std::atomic<std::uint64_t> live_bytes{0};
    std::atomic<std::uint64_t> allocation_count{0};
    std::atomic<std::uint64_t> peak_bytes{0};
    std::atomic<std::uint64_t> budget_bytes{UINT64_MAX};  // a copy of `budget.bytes`
    Lock budget_lock{true};
    SoftBudget budget;
    const Owned<char> name;
    std::atomic<TagState*> next{nullptr};  // in order of creation

private:
    bool record_growth(std::uint64_t total_bytes, std::uint64_t added_bytes);
};

}  // namespace ashlar::detail
