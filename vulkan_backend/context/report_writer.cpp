#include "vulkan_backend/context/report_writer.hpp"

#include <charconv>

namespace ashlar::detail {

void ReportWriter::append(std::string_view text) {
    if (status_) status_ = text_.reserve(text_.size() + text.size());
    if (!status_) return;
    for (const char character : text) text_.push_reserved(character);
}

void ReportWriter::append(std::uint64_t value) {
    char digits[20];
    const char* end = std::to_chars(std::begin(digits), std::end(digits), value).ptr;
    append(std::string_view{digits, static_cast<std::size_t>(end - digits)});
}

void ReportWriter::append(Count count) { write(count.value, " ", count.noun, count.value == 1 ? "" : "s"); }

void ReportWriter::append(UserText text) {
    for (const char* character = text.text; *character != '\0'; ++character)
        append(std::string_view{static_cast<unsigned char>(*character) < 0x20 ? "?" : character, 1});
}

void ReportWriter::append(TagAndLocation part) {
    const Label& label = part.label;
    if (label.tag) write(", tag ", UserText{label.tag->name.get()});
    if (label.origin.file) write(", at ", UserText{label.origin.file}, ":", label.origin.line);
}

void ReportWriter::write_object(const Inventory::Entry& entry) {
    if (entry.is_slice) return write("slice of ", Count{entry.size, "byte"}, " at offset ", entry.offset);
    write(UserText{entry.name ? entry.name : "unnamed allocation"}, " of ", Count{entry.size, "byte"});
}

void ReportWriter::write_frame(const Label& label) {
    if (label.has_origin) write(", frame ", label.origin.frame);
}

Result<Owned<char>> ReportWriter::finish() {
    if (status_) status_ = text_.push_back('\0');
    Owned<char> text = status_ ? copy_string(host_, text_.data()) : nullptr;
    if (!text) return Error::out_of_host_memory;
    return text;
}

}  // namespace ashlar::detail
