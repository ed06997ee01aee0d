#include "trace/reader.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <format>
#include <span>
#include <sstream>

namespace ashlar::tools::trace {
namespace {

bool equals_ignoring_case(std::string_view field, std::string_view lower_case) {
    return std::ranges::equal(field, lower_case, [](char c, char lower) {
        return (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) == lower;
    });
}

/// Quotes and truncates a field for a message. Non-ASCII bytes, such as a no-break space, become '?'.
std::string quote_field(std::string_view field) {
    constexpr std::size_t max_length = 40;
    std::string text(field.substr(0, max_length));
    std::ranges::replace_if(text, [](unsigned char c) { return c > '~'; }, '?');
    return "'" + text + (field.size() > max_length ? "...'" : "'");
}

}  // namespace

/// Splits one line into fields.
class Reader::FieldParser {
public:
    FieldParser(std::string_view line, const LineReader& lines) : remaining_(line), lines_(lines) {}

    /// Empty at the end of the line or at a comment.
    std::string_view read_field() {
        const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
        const auto begin = std::ranges::find_if_not(remaining_, is_blank);
        const auto end =
            std::find_if(begin, remaining_.end(), [&](char c) { return is_blank(c) || c == '#'; });
        remaining_ = {end, remaining_.end()};
        return {begin, end};
    }

    std::uint64_t read_number(const char* field_name, std::uint64_t limit = UINT64_MAX) {
        const std::string_view field = read_required_field(field_name);
        std::uint64_t value = 0;
        const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
        if (end != field.data() + field.size())
            reject(field_name, field, "is not a whole number in decimal digits");
        if (error != std::errc() || value > limit)
            reject(field_name, field, std::format("overflows: the limit is {}", limit));
        return value;
    }

    template <class Enum>
    Enum read_enum(const char* field_name, std::span<const std::string_view> names) {
        const std::string_view field = read_required_field(field_name);
        for (std::size_t index = 0; index < names.size(); ++index) {
            if (equals_ignoring_case(field, names[index])) return static_cast<Enum>(index);
        }
        std::string cause = "is unknown: expected one of";
        for (const std::string_view name : names) cause.append(name == names[0] ? " " : ", ").append(name);
        reject(field_name, field, cause);
    }

    void expect_end() {
        if (const std::string_view field = read_field(); !field.empty())
            lines_.fail("extra field " + quote_field(field));
    }

private:
    std::string_view read_required_field(const char* field_name) {
        const std::string_view field = read_field();
        if (field.empty()) lines_.fail(std::string("missing ") + field_name);
        return field;
    }

    [[noreturn]] void reject(const char* field_name, std::string_view field, const std::string& cause) const {
        lines_.fail(std::format("{} {} {}", field_name, quote_field(field), cause));
    }

    std::string_view remaining_;
    const LineReader& lines_;
};

Reader::Reader(const std::filesystem::path& file) : lines_(file) {
    if (std::filesystem::is_regular_file(file)) total_bytes_ = std::filesystem::file_size(file);
}

Reader::Reader(std::string_view text, std::string name)
    : lines_(std::make_unique<std::istringstream>(std::string(text)), std::move(name)),
      total_bytes_(text.size()) {}

std::optional<Event> Reader::next() {
    while (const auto line = lines_.next()) {
        FieldParser fields(*line, lines_);
        const std::string_view op = fields.read_field();
        if (op.empty()) continue;
        if (equals_ignoring_case(op, version_keyword)) {
            read_version(fields);
            continue;
        }
        has_content_ = true;
        if (equals_ignoring_case(op, "a")) return read_allocation(fields);
        if (equals_ignoring_case(op, "f")) return read_free(fields);
        if (equals_ignoring_case(op, "u")) return read_use(fields);
        if (!equals_ignoring_case(op, "n"))
            lines_.fail("event " + quote_field(op) + " is unknown: expected a, f, u or n");
        fields.expect_end();
        return Event{.op = Op::frame};
    }
    if (!has_content_) lines_.fail("the trace is empty");
    return std::nullopt;
}

std::optional<std::uint32_t> Reader::find_slot(std::uint64_t id) const {
    if (id < is_identity_mapped_.size() && is_identity_mapped_[static_cast<std::size_t>(id)])
        return static_cast<std::uint32_t>(id);
    const auto entry = slots_by_id_.find(id);
    if (entry == slots_by_id_.end()) return std::nullopt;
    return entry->second;
}

Event Reader::read_allocation(FieldParser& fields) {
    const std::uint64_t id = fields.read_number("id");
    Event event;
    event.kind = fields.read_enum<Kind>("kind", kind_names);
    event.size = fields.read_number("size", max_bytes);
    event.alignment = fields.read_number("alignment", max_bytes);
    event.intent = fields.read_enum<Intent>("intent", intent_names);
    fields.expect_end();
    if (event.size == 0) lines_.fail("size is zero");
    if (!std::has_single_bit(event.alignment)) {
        lines_.fail(std::format("alignment {} is not a power of two", event.alignment));
    }
    if (event.size > UINT64_MAX - live_bytes_) lines_.fail("the sum of the live sizes overflows 64 bits");

    if (find_slot(id)) lines_.fail(std::format("duplicate id {}: it is still allocated", id));
    event = live_.allocate(event);
    if (event.slot == is_identity_mapped_.size()) is_identity_mapped_.push_back(false);
    is_identity_mapped_[event.slot] = id == event.slot;
    if (id != event.slot) slots_by_id_.emplace(id, event.slot);
    live_bytes_ += event.size;
    return event;
}

std::pair<std::uint64_t, std::uint32_t> Reader::read_live_id(FieldParser& fields,
                                                             const char* event_name) const {
    const std::uint64_t id = fields.read_number("id");
    fields.expect_end();
    const std::optional<std::uint32_t> slot = find_slot(id);
    if (!slot)
        lines_.fail(std::format("{} of unknown id {}: never allocated, or freed already", event_name, id));
    return {id, *slot};
}

Event Reader::read_use(FieldParser& fields) const {
    if (version_ < 2) lines_.fail("event 'u' needs format version 2, and the version line says 1");
    return live_.use(read_live_id(fields, "use").second);
}

Event Reader::read_free(FieldParser& fields) {
    const auto [id, slot] = read_live_id(fields, "free");
    const Event event = live_.free(slot);
    is_identity_mapped_[slot] = false;
    if (id != slot) slots_by_id_.erase(id);
    live_bytes_ -= event.size;
    return event;
}

void Reader::read_version(FieldParser& fields) {
    if (has_content_) lines_.fail("the version line must come once, before the first event");
    has_content_ = true;
    const std::uint64_t version = fields.read_number("version");
    if (version == 0) lines_.fail("versions start at 1");
    if (version > format_version) {
        lines_.fail(std::format("format version {} needs a newer Ashlar; this one reads up to version {}",
                                version, format_version));
    }
    fields.expect_end();
    version_ = version;
}

Trace load(Reader reader) {
    Trace trace;
    while (const auto event = reader.next()) trace.events.push_back(*event);
    trace.slot_count = reader.slot_count();
    return trace;
}

}  // namespace ashlar::tools::trace
