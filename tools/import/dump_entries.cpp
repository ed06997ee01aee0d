#include "import/dump_entries.hpp"

#include <cctype>
#include <ranges>

namespace ashlar::tools::dump {
namespace {

using compare::MapKind;

/// VMA 2 has an array of dedicated allocations for each memory type.
bool is_entry_array(std::string_view path) {
    return path.ends_with(".Suballocations") || path.ends_with(".Slices") || path.ends_with(".Aliases") ||
           path.ends_with(".DedicatedAllocations") || path.starts_with("DedicatedAllocations.Type ");
}

/// Returns nullopt for a gap.
std::optional<MapKind> read_kind(std::string_view array_key, const JsonField& element) {
    if (array_key == "Slices") return MapKind::slice;
    if (array_key == "Aliases") return MapKind::alias;
    std::string type = element.at("Type").get_string();
    for (char& character : type)
        character = static_cast<char>(std::toupper(static_cast<unsigned char>(character)));
    if (type == "FREE") return std::nullopt;
    if (type == "BUFFER") return MapKind::buffer;
    if (type == "IMAGE_OPTIMAL") return MapKind::optimal_image;
    return type == "IMAGE_LINEAR" ? MapKind::linear_image : MapKind::other;
}

/// Whether `text` is the output of "%p": "0x" and hexadecimal digits, or on Windows 8 or 16 of them.
bool is_formatted_pointer(std::string_view text) {
    const bool has_prefix = text.starts_with("0x");
    return (has_prefix || text.size() == 8 || text.size() == 16) &&
           text.find_first_not_of("0123456789abcdefABCDEF", has_prefix ? 2 : 0) == std::string_view::npos;
}

std::string read_label(const JsonField& element, const char* key) {
    if (const auto field = element.find(key)) return field->get_string();
    if (std::string_view(key) != "Name") return "";
    // VMA 2 writes either a name or the user's pointer here.
    const std::string user_data = read_label(element, "UserData");
    return is_formatted_pointer(user_data) ? "" : user_data;
}

std::optional<std::uint64_t> read_frame(const JsonField& element) {
    for (const char* key : {"Frame", "CreationFrameIndex"}) {
        if (const auto field = element.find(key)) return field->get_number(max_total_bytes);
    }
    return std::nullopt;
}

}  // namespace

std::uint64_t read_size(const JsonField& field) {
    const std::uint64_t size = field.get_number(max_total_bytes);
    field.expect(size != 0, "at least 1");
    return size;
}

JsonArrayStream EntryTable::make_stream() {
    return {is_entry_array, std::bind_front(&EntryTable::reduce_element, this)};
}

std::vector<const Entry*> EntryTable::sort_ranges(const JsonField& array, std::uint64_t container_size,
                                                  std::string_view container_name) const {
    const std::vector<JsonField> elements = array.get_elements();
    std::vector<std::pair<const Entry*, const JsonField*>> ranges;
    for (const JsonField& element : elements) {
        if (!element.value.is_null()) ranges.emplace_back(&get_entry(element), &element);
    }
    std::ranges::stable_sort(ranges, {}, [](const auto& range) { return range.first->offset; });

    std::vector<const Entry*> sorted;
    sorted.reserve(ranges.size());
    for (std::uint64_t end = 0; const auto& [entry, element] : ranges) {
        if (entry->offset < end && entry->allocation.kind != MapKind::alias)
            element->reject(std::format("overlaps the allocation that ends at {}", end));
        end = entry->offset + entry->allocation.size;
        if (end > container_size)
            element->reject(std::format("ends at {}, in a {} of {}", end, container_name, container_size));
        sorted.push_back(entry);
    }
    return sorted;
}

std::vector<std::string> EntryTable::list_labels() const {
    std::vector<std::string> labels(label_indices_.size());
    for (const auto& [label, index] : label_indices_) labels[index] = label;
    return labels;
}

Json EntryTable::reduce_element(std::string_view array_key, const JsonField& element) {
    const std::optional<MapKind> kind = read_kind(array_key, element);
    const bool is_child = kind == MapKind::slice || kind == MapKind::alias;
    const bool is_dedicated = !is_child && array_key != "Suballocations";
    if (!kind && is_dedicated) element.at("Type").expect(false, "the type of a resource");
    if (!kind) return nullptr;

    const std::uint64_t size = read_size(element.at("Size"));
    Entry entry{.allocation = {.size = size,
                               .own_bytes = kind == MapKind::alias ? 0 : size,
                               .frame = read_frame(element),
                               .kind = *kind},
                .offset = is_dedicated ? 0 : element.at("Offset").get_number(max_total_bytes)};
    for (auto&& [attribute, label_index] : std::views::zip(attributes, entry.allocation.label_indices))
        label_index = intern_label(read_label(element, attribute.dump_key));
    if (const auto slices = element.find("Slices"); slices && !is_child) {
        entry.children = sort_ranges(*slices, size, "buffer");
        entry.allocation.kind = MapKind::sliced_buffer;
        for (const Entry* slice : entry.children) entry.allocation.own_bytes -= slice->allocation.size;
    }
    if (const auto aliases = element.find("Aliases"); aliases && !is_child)
        std::ranges::copy(sort_ranges(*aliases, size, "parent"), std::back_inserter(entry.children));
    entries_.push_back(std::move(entry));
    return entries_.size() - 1;
}

std::uint32_t EntryTable::intern_label(std::string label) {
    return label_indices_.try_emplace(std::move(label), label_indices_.size()).first->second;
}

}  // namespace ashlar::tools::dump
