#include "vulkan_backend/context/leak_report.hpp"

#include "vulkan_backend/context/report_writer.hpp"

#include <cstdio>
#include <cstring>

namespace ashlar::detail {
namespace {

using Entry = Inventory::Entry;

struct LeakTotals {
    void add_entry(const Entry& entry) {
        bytes += entry.size;
        ++(entry.is_slice ? slice_count : allocation_count);
    }

    void write_to(ReportWriter& report) const {
        using Count = ReportWriter::Count;
        report.write(Count{bytes, "byte"}, " in ");
        if (allocation_count != 0)
            report.write(Count{allocation_count, "allocation"}, slice_count != 0 ? " and " : "");
        if (slice_count != 0) report.write(Count{slice_count, "slice"});
    }

    std::uint64_t bytes = 0;
    std::uint64_t allocation_count = 0;
    std::uint64_t slice_count = 0;
};

/// A three-way comparison by file, line and tag name.
int compare_groups(const Label& lhs, const Label& rhs) {
    const auto get_file = [](const Label& label) { return label.origin.file ? label.origin.file : ""; };
    const auto get_tag_name = [](const Label& label) { return label.tag ? label.tag->name.get() : ""; };
    if (const int order = std::strcmp(get_file(lhs), get_file(rhs)); order != 0) return order;
    if (lhs.origin.line != rhs.origin.line) return lhs.origin.line < rhs.origin.line ? -1 : 1;
    return std::strcmp(get_tag_name(lhs), get_tag_name(rhs));
}

bool is_reported_before(const Entry& lhs, const Entry& rhs) {
    if (lhs.group_bytes != rhs.group_bytes) return lhs.group_bytes > rhs.group_bytes;
    if (const int order = compare_groups(lhs.label, rhs.label); order != 0) return order < 0;
    if (lhs.size != rhs.size) return lhs.size > rhs.size;
    if (lhs.label.origin.frame != rhs.label.origin.frame)
        return lhs.label.origin.frame < rhs.label.origin.frame;
    return lhs.offset < rhs.offset;
}

/// Adds the sorted entries from `first` to the end of its group to `totals`, and returns that end.
Entry* accumulate_group(Entry* first, const Entry* end, LeakTotals& totals) {
    Entry* entry = first;
    for (; entry != end && compare_groups(entry->label, first->label) == 0; ++entry) totals.add_entry(*entry);
    return entry;
}

/// A buffer that has live slices is represented by them.
void remove_sliced_buffers(Inventory& inventory) {
    inventory.sort_by_record();
    HostArray<Entry>& entries = inventory.get_entries();
    std::size_t count = 0;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        const bool is_last_of_record =
            index + 1 == entries.size() || entries[index + 1].record != entries[index].record;
        if (entries[index].is_slice || is_last_of_record) entries[count++] = entries[index];
    }
    entries.shrink_to(count);
}

void sort_by_group(Inventory& inventory) {
    inventory.sort_entries(is_reported_before);
    HostArray<Entry>& entries = inventory.get_entries();
    for (Entry* entry = entries.begin(); entry != entries.end();) {
        LeakTotals totals;
        for (const Entry* group_end = accumulate_group(entry, entries.end(), totals); entry != group_end;
             ++entry)
            entry->group_bytes = totals.bytes;
    }
    inventory.sort_entries(is_reported_before);
}

void write_groups(ReportWriter& report, HostArray<Entry>& entries) {
    LeakTotals all;
    for (const Entry& entry : entries) all.add_entry(entry);
    all.write_to(report);
    report.write("\n");
    for (Entry* entry = entries.begin(); entry != entries.end();) {
        LeakTotals totals;
        const Entry* group_end = accumulate_group(entry, entries.end(), totals);
        report.write("  ");
        totals.write_to(report);
        report.write(ReportWriter::TagAndLocation{entry->label}, "\n");
        for (; entry != group_end; ++entry) {
            report.write("    ");
            report.write_object(*entry);
            report.write_frame(entry->label);
            report.write("\n");
        }
    }
}

/// Without host memory, only the slices' buffers are reported.
void report_leaked_slices(Context& context) {
    Inventory inventory(context);
    if (!inventory.add_slices()) return;
    inventory.sort_entries(is_reported_before);
    for (const Entry& slice : inventory.get_entries()) {
        ReportWriter problem(context.get_host());
        problem.write("leaked ");
        problem.write_object(slice);
        problem.write(ReportWriter::TagAndLocation{slice.label});
        problem.write_frame(slice.label);
        // The hook may have dropped the slices and their buffer.
        if (const Result<Owned<char>> text = problem.finish(); text && slice.record->has_owner())
            context.events.report_problem(text->get(), {context, *slice.record});
    }
}

}  // namespace

Result<Owned<char>> format_live_objects(Context& context) {
    Inventory inventory(context);
    ASHLAR_TRY(inventory.add_slices());
    ASHLAR_TRY(inventory.add_allocations());
    remove_sliced_buffers(inventory);
    sort_by_group(inventory);
    ReportWriter report(context.get_host());
    if (!inventory.get_entries().empty()) write_groups(report, inventory.get_entries());
    return report.finish();
}

bool report_leaks(Context& context) {
    if (context.events.has_problem_hook()) {
        report_leaked_slices(context);
        return false;
    }
    if (Inspector(context.core).get_usage(Scope{}).allocations == 0) return true;
    const Result<Owned<char>> report = format_live_objects(context);
    if (report && **report != '\0') std::fprintf(stderr, "ashlar: leaked %s", report->get());
    return static_cast<bool>(report);
}

}  // namespace ashlar::detail
