// The elements of a dump's long arrays: allocations, gaps, slices and aliases. They are converted while the
// file is parsed, since their DOM would take seven times the size of their text.
#pragma once

#include "import/dump.hpp"
#include "json/json_field.hpp"

#include <deque>
#include <unordered_map>

namespace ashlar::tools::dump {

/// JavaScript represents every integer up to this one exactly.
inline constexpr std::uint64_t max_total_bytes = std::uint64_t{1} << 53;

/// Throws a `JsonError` unless `field` is from 1 to `max_total_bytes`.
std::uint64_t read_size(const JsonField& field);

struct Entry {
    Allocation allocation;
    std::uint64_t offset = 0;            ///< In the block; for a slice or an alias, in its allocation.
    std::vector<const Entry*> children;  ///< Its slices, then its aliases.
};

class EntryTable {
public:
    /// The stream replaces each allocation, slice or alias in the DOM by its index in this table, and each
    /// gap by null.
    JsonArrayStream make_stream();

    /// `element` is a non-null element of a streamed array.
    const Entry& get_entry(const JsonField& element) const {
        return entries_[element.value.get<std::size_t>()];
    }

    /// The entries of a streamed `array`, by offset. Throws if any end beyond `container_size`, or overlap
    /// and are not aliases.
    std::vector<const Entry*> sort_ranges(const JsonField& array, std::uint64_t container_size,
                                          std::string_view container_name) const;

    /// The texts that `Allocation::label_indices` refer to.
    std::vector<std::string> list_labels() const;

private:
    Json reduce_element(std::string_view array_key, const JsonField& element);
    std::uint32_t intern_label(std::string label);

    std::deque<Entry> entries_;
    std::unordered_map<std::string, std::uint32_t> label_indices_{{"", 0}};
};

}  // namespace ashlar::tools::dump
