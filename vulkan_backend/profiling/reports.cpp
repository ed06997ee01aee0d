#include <ashlar/reports.hpp>

#include "vulkan_backend/context/leak_report.hpp"
#include "vulkan_backend/context/report_writer.hpp"

#include <algorithm>

namespace ashlar {
namespace {

using detail::ReportWriter;

void write_heap_rows(ReportWriter& report, const Allocator& allocator) {
    const MemoryTypes& types = allocator.memory_types();
    report.write("Heaps, in bytes:\n");
    for (std::uint32_t heap = 0; heap < types.properties().memoryHeapCount; ++heap) {
        const Budget budget = allocator.budget(heap);
        const Usage usage = allocator.usage(types.types_in_heap(heap));
        const bool is_device_local =
            (types.properties().memoryHeaps[heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0;
        report.write("  heap ", heap, is_device_local ? ", device-local" : "", ": budget ", budget.budget,
                     ", process usage ", budget.usage, ", committed ", usage.committed_bytes(), ", live ",
                     usage.live_bytes, " in ", ReportWriter::Count{usage.allocations, "allocation"}, "\n");
    }
}

Status write_tag_rows(ReportWriter& report, const Allocator& allocator, std::size_t max_row_count) {
    struct Row {
        Tag tag;
        TagUsage usage;
    };
    HostArray<Row> rows(allocator.context().get_host());
    Status status;
    allocator.for_each_tag([&](Tag tag) {
        if (const TagUsage usage = tag.get_usage(); status && usage.live_bytes != 0)
            status = rows.push_back({tag, usage});
    });
    ASHLAR_TRY(status);
    std::sort(rows.begin(), rows.end(),
              [](const Row& lhs, const Row& rhs) { return lhs.usage.live_bytes > rhs.usage.live_bytes; });
    rows.shrink_to((std::min)(rows.size(), max_row_count));
    if (!rows.empty()) report.write("Largest tags, in bytes:\n");
    for (const auto& [tag, usage] : rows) {
        report.write("  ", ReportWriter::UserText{tag.get_name()}, ": live ", usage.live_bytes, " in ",
                     ReportWriter::Count{usage.allocation_count, "allocation"}, ", peak ", usage.peak_bytes);
        if (const std::uint64_t budget_bytes = tag.get_soft_budget_bytes(); budget_bytes != UINT64_MAX)
            report.write(", soft budget ", budget_bytes);
        report.write("\n");
    }
    return {};
}

Status write_allocation_rows(ReportWriter& report, detail::Context& context, std::size_t max_row_count) {
    using Entry = detail::Inventory::Entry;
    detail::Inventory inventory(context);
    ASHLAR_TRY(inventory.add_allocations());
    inventory.sort_entries([](const Entry& lhs, const Entry& rhs) { return lhs.size > rhs.size; });
    HostArray<Entry>& entries = inventory.get_entries();
    entries.shrink_to((std::min)(entries.size(), max_row_count));
    if (!entries.empty()) report.write("Largest allocations:\n");
    for (const Entry& entry : entries) {
        report.write("  ");
        report.write_object(entry);
        report.write(" in heap ", entry.heap, ReportWriter::TagAndLocation{entry.label});
        report.write_frame(entry.label);
        report.write("\n");
    }
    return {};
}

}  // namespace

Result<Owned<char>> format_leak_report(const Allocator& allocator) {
    return detail::format_live_objects(allocator.context());
}

Result<Owned<char>> format_out_of_memory_report(const Allocator& allocator, std::size_t max_row_count) {
    ReportWriter report(allocator.context().get_host());
    write_heap_rows(report, allocator);
    ASHLAR_TRY(write_tag_rows(report, allocator, max_row_count));
    ASHLAR_TRY(write_allocation_rows(report, allocator.context(), max_row_count));
    return report.finish();
}

}  // namespace ashlar
