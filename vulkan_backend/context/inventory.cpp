#include "vulkan_backend/context/inventory.hpp"

#include <algorithm>

namespace ashlar::detail {

const char* Inventory::store_string(const char* text) {
    if (!text || !status_) return nullptr;
    Owned<char> copy = copy_string(context_.get_host(), text);
    status_ = copy ? strings_.push_back(std::move(copy)) : Status(Error::out_of_host_memory);
    return status_ ? strings_.back().get() : nullptr;
}

void Inventory::add_entry(const ObjectDescription& object, const Label* label) {
    Entry entry{object, label ? *label : Label{}};
    entry.name = store_string(entry.name);
    entry.label.origin.file = store_string(entry.label.origin.file);
    if (status_) status_ = entries_.push_back(entry);
}

Status Inventory::add_slices() {
    const Guard guard(context_.registry_lock);
    for (SliceSource& source : context_.slice_sources)
        source.for_each_slice(
            [&](const ObjectDescription& slice, const Label* label) { add_entry(slice, label); });
    return status_;
}

Status Inventory::add_allocations() {
    Inspector(context_.core)
        .walk(
            {}, [](const Block&) {},
            [&](AllocationRecord& record) {
                if (!record.has_owner()) return;
                const std::uint32_t heap = context_.core.settings.types.heap(record.block->type);
                add_entry({&record, false, 0, record.size, record.name, heap}, record.label);
            });
    return status_;
}

Status Inventory::add_aliases() {
    Inspector(context_.core).for_each_alias([&](const AllocationRecord& alias) {
        add_entry({alias.parent, false, alias.offset, alias.size, alias.name}, alias.label);
    });
    return status_;
}

// Heapsort, which compiles faster than std::sort.
void Inventory::sort_entries(Comparison is_less) {
    std::make_heap(entries_.begin(), entries_.end(), is_less);
    std::sort_heap(entries_.begin(), entries_.end(), is_less);
}

void Inventory::sort_by_record() {
    sort_entries([](const Entry& lhs, const Entry& rhs) {
        if (lhs.record != rhs.record) return to_object_id(lhs.record) < to_object_id(rhs.record);
        return lhs.is_slice != rhs.is_slice ? rhs.is_slice : lhs.offset < rhs.offset;
    });
}

}  // namespace ashlar::detail
