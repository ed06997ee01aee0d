#pragma once

#include "vulkan_backend/context/context.hpp"

namespace ashlar::detail {

/// A snapshot of live allocations and slices, for dumps and reports. It owns copies of their strings. Other
/// threads may free an entry's `record` after the snapshot.
class Inventory {
public:
    struct Entry : ObjectDescription {
        Label label;
        std::uint64_t group_bytes = 0;  // a sort key of the leak report
    };
    using Comparison = bool (*)(const Entry& lhs, const Entry& rhs);

    explicit Inventory(Context& context)
        : context_(context), entries_(context.get_host()), strings_(context.get_host()) {}

    Status add_slices();
    Status add_allocations();
    /// An alias's entry has its parent as `record`, and its offset in that.
    Status add_aliases();
    /// Sorts by `record`, each allocation before its slices, and those by offset.
    void sort_by_record();
    void sort_entries(Comparison is_less);

    HostArray<Entry>& get_entries() { return entries_; }
    const HostArray<Entry>& get_entries() const { return entries_; }

private:
    void add_entry(const ObjectDescription& object, const Label* label);
    const char* store_string(const char* text);

    Context& context_;
    HostArray<Entry> entries_;
    HostArray<Owned<char>> strings_;
    Status status_;  // the first failure
};

}  // namespace ashlar::detail
