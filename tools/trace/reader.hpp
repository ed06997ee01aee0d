#pragma once

#include "trace/line_reader.hpp"
#include "trace/trace.hpp"

#include <unordered_map>

namespace ashlar::tools::trace {

/// Streams a trace's events, in memory proportional to the number of live allocations. Bad input throws a
/// `ReadError`.
class Reader {
public:
    explicit Reader(const std::filesystem::path& file);
    /// Reads `text`. Messages use `name` as the file name.
    Reader(std::string_view text, std::string name);

    /// The next event, or `std::nullopt` at the end.
    std::optional<Event> next();

    /// One more than the highest slot so far.
    std::uint32_t slot_count() const { return live_.slot_count(); }
    /// The line of the latest event.
    std::uint64_t line_number() const { return lines_.line_number(); }
    std::uint64_t bytes_read() const { return lines_.bytes_read(); }
    /// 0 if unknown, as for a pipe.
    std::uint64_t total_bytes() const { return total_bytes_; }

private:
    class FieldParser;

    std::optional<std::uint32_t> find_slot(std::uint64_t id) const;
    Event read_allocation(FieldParser& fields);
    /// The id and its slot.
    std::pair<std::uint64_t, std::uint32_t> read_live_id(FieldParser& fields, const char* event_name) const;
    Event read_use(FieldParser& fields) const;
    Event read_free(FieldParser& fields);
    void read_version(FieldParser& fields);

    LineReader lines_;
    std::uint64_t total_bytes_ = 0;
    std::uint64_t version_ = format_version;
    bool has_content_ = false;
    std::uint64_t live_bytes_ = 0;
    LiveSlots live_;
    /// Whether a slot is live and its id equals its index. That holds throughout `Writer`'s output, which
    /// then needs no hash lookup.
    std::vector<bool> is_identity_mapped_;
    std::unordered_map<std::uint64_t, std::uint32_t> slots_by_id_;
};

/// Reads the remaining events of `reader`.
Trace load(Reader reader);
inline Trace load(const std::filesystem::path& file) { return load(Reader(file)); }

}  // namespace ashlar::tools::trace
