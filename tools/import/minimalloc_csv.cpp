#include "import/minimalloc_csv.hpp"

#include "trace/trace.hpp"

#include <algorithm>
#include <bit>
#include <format>
#include <unordered_map>
#include <utility>

namespace ashlar::tools::minimalloc {
namespace {

enum Column : std::uint8_t { id, lower, upper, size, alignment, column_count };

constexpr std::array<std::pair<std::string_view, Column>, 10> column_names{{{"id", id},
                                                                            {"lower", lower},
                                                                            {"upper", upper},
                                                                            {"size", size},
                                                                            {"alignment", alignment},
                                                                            {"buffer", id},
                                                                            {"buffer_id", id},
                                                                            {"begin", lower},
                                                                            {"start", lower},
                                                                            {"end", upper}}};
constexpr std::uint64_t max_header_line_number = 100;
constexpr std::int64_t max_time = std::int64_t{1} << 62;

std::string to_lower_case(std::string text) {
    for (char& character : text)
        character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
    return text;
}

std::optional<Column> find_column(const std::string& name) {
    const auto* const entry =
        std::ranges::find(column_names, to_lower_case(name), &std::pair<std::string_view, Column>::first);
    return entry != column_names.end() ? std::optional(entry->second) : std::nullopt;
}

class TableReader {
public:
    explicit TableReader(trace::LineReader lines) : lines_(std::move(lines)) {}

    Table read_all_rows() {
        find_header();
        index_columns();
        while (std::optional<csv::Row> row = csv::read_row(lines_, delimiter_)) {
            if (!std::ranges::all_of(*row, &std::string::empty) && !is_comment(*row))
                add_row(std::move(*row));
        }
        return std::move(table_);
    }

private:
    /// An id may begin with '#' too, but its row has a time or a size.
    bool is_comment(const csv::Row& row) const {
        return row.front().starts_with('#') &&
               std::ranges::none_of(std::array{lower, upper, size}, [&](Column column) {
                   return indices_[column] < row.size() &&
                          csv::parse_integer(row[indices_[column]], delimiter_);
               });
    }

    void find_header() {
        for (auto line = lines_.next(); line && lines_.line_number() <= max_header_line_number;
             line = lines_.next()) {
            if (line->contains('\0')) break;
            if (std::optional<Header> header = parse_header(*line)) {
                table_.header = std::move(header->names);
                delimiter_ = header->delimiter;
                return;
            }
        }
        lines_.fail("no header up to this line; expected the columns id,lower,upper,size");
    }

    void index_columns() {
        while (table_.header.back().empty()) table_.header.pop_back();
        for (std::size_t index = 0; index < table_.header.size(); ++index) {
            std::string& name = table_.header[index];
            const std::optional<Column> column = find_column(name);
            if (column || to_lower_case(name) == "offset") name = to_lower_case(name);
            if (to_lower_case(name) == "gaps") gaps_index_ = index;
            if (!column) continue;
            if (indices_[*column] != no_index)
                lines_.fail(std::format("the columns '{}' and '{}' have the same meaning",
                                        table_.header[indices_[*column]], name));
            indices_[*column] = index;
        }
        for (const Column column : {id, lower, upper, size}) {
            if (indices_[column] == no_index)
                lines_.fail(std::format("the header has no column '{}'", column_names[column].first));
        }
    }

    /// Also replaces the field by its plain digits.
    std::int64_t parse_field(csv::Row& row, Column column, std::int64_t min_value,
                             std::int64_t max_value) const {
        std::string& field = row[indices_[column]];
        const std::optional<std::int64_t> value = csv::parse_integer(field, delimiter_);
        if (!value || *value < min_value || *value > max_value)
            lines_.fail(std::format("{} is '{}'; expected an integer from {} to {}, in plain digits",
                                    table_.header[indices_[column]], field, min_value, max_value));
        field = std::to_string(*value);
        return *value;
    }

    std::uint64_t parse_byte_count(csv::Row& row, Column column) const {
        return static_cast<std::uint64_t>(parse_field(row, column, 1, std::int64_t{trace::max_bytes}));
    }

    /// A tensor may be named "sum" too, so the size must be that of all rows above.
    bool is_totals_row(const csv::Row& row) const {
        const std::string label = to_lower_case(row[indices_[id]]);
        if (!label.contains("total") && !label.starts_with("sum")) return false;
        const auto total_size = csv::parse_integer(row[indices_[size]], delimiter_);
        return (table_.buffers.size() > 1 || row[indices_[lower]].empty()) && total_size &&
               std::cmp_equal(*total_size, size_sum_);
    }

    void add_row(csv::Row row) {
        if (table_.rows.size() == max_buffer_count)
            lines_.fail(std::format("the file has more than {} buffers", max_buffer_count));
        while (row.back().empty()) row.pop_back();
        if (row.size() > table_.header.size())
            lines_.fail(std::format("the row has {} fields, but the header has {}", row.size(),
                                    table_.header.size()));
        row.resize(table_.header.size());
        if (is_totals_row(row)) return;

        Buffer buffer{row[indices_[id]], parse_field(row, lower, -max_time, max_time),
                      parse_field(row, upper, -max_time, max_time), parse_byte_count(row, size)};
        const std::string& upper_name = table_.header[indices_[upper]];
        if (upper_name == "end") ++buffer.upper;  // inclusive
        if (buffer.upper <= buffer.lower)
            lines_.fail(std::format("the lifetime is empty: {} is {}, and {} is {}",
                                    table_.header[indices_[lower]], buffer.lower, upper_name,
                                    row[indices_[upper]]));
        if (indices_[alignment] != no_index && !row[indices_[alignment]].empty())
            buffer.alignment = parse_byte_count(row, alignment);
        if (!std::has_single_bit(buffer.alignment))
            lines_.fail(std::format("alignment is {}; expected a power of two", buffer.alignment));
        if (buffer.id.empty()) lines_.fail("id is empty");
        if (const auto [entry, is_new] = line_numbers_by_id_.emplace(buffer.id, lines_.line_number());
            !is_new)
            lines_.fail(std::format("id '{}' is already used at line {}", buffer.id, entry->second));

        table_.has_gaps |= gaps_index_ != no_index && !row[gaps_index_].empty();
        size_sum_ += buffer.size;
        table_.buffers.push_back(std::move(buffer));
        table_.rows.push_back(std::move(row));
    }

    static constexpr std::size_t no_index = SIZE_MAX;

    trace::LineReader lines_;
    char delimiter_ = ',';
    std::array<std::size_t, column_count> indices_{no_index, no_index, no_index, no_index, no_index};
    std::size_t gaps_index_ = no_index;
    std::unordered_map<std::string, std::uint64_t> line_numbers_by_id_;
    std::uint64_t size_sum_ = 0;
    Table table_;
};

}  // namespace

std::optional<Header> parse_header(std::string_view line) {
    const bool is_commented = line.starts_with('#');
    for (const char delimiter : {',', ';', '\t', '|'}) {
        csv::Row names = csv::split_line(line.substr(is_commented ? 1 : 0), delimiter);
        const auto is_known = [](const std::string& name) { return find_column(name).has_value(); };
        // A first column named "#" numbers the rows.
        if (is_commented && names.front().empty()) names.front() = "#";
        const bool is_prose = is_commented && names.front() != "#" && !is_known(names.front());
        if (!is_prose && std::ranges::count_if(names, is_known) >= (is_commented ? 4 : 2))
            return Header{std::move(names), delimiter};
    }
    return std::nullopt;
}

Table read_table(trace::LineReader lines) { return TableReader(std::move(lines)).read_all_rows(); }

}  // namespace ashlar::tools::minimalloc
