#include "json/json_field.hpp"

#include <array>
#include <cerrno>
#include <fstream>

namespace ashlar::tools {
namespace {

void check_size(std::uintmax_t bytes, std::size_t max_bytes) {
    if (bytes > max_bytes) throw JsonError(std::format("larger than the limit of {} bytes", max_bytes));
}

/// Builds the DOM within the limits. The parser's own callback could do the same, but it takes quadratic time
/// on a long array of objects.
class DomBuilder final : public nlohmann::json_sax<Json> {
public:
    DomBuilder(Json& root, std::size_t max_depth, const JsonArrayStream& stream)
        : root_(root), max_depth_(max_depth), stream_(stream) {}

    bool start_object(std::size_t) override { return push_level(Json::object()); }
    bool start_array(std::size_t) override { return push_level(Json::array()); }
    bool end_object() override { return pop_level(); }
    bool end_array() override { return pop_level(); }

    bool key(std::string& key) override {
        Level& level = levels_.back();
        level.key = key.substr(0, max_key_bytes);
        if (key.size() > max_key_bytes) reject(std::format("the key is longer than {} bytes", max_key_bytes));
        if (level.value.contains(key)) reject("given twice");
        return true;
    }

    bool parse_error(std::size_t, const std::string&, const Json::exception& error) override {
        // The message starts with the exception's id in brackets, and may quote an unbounded part of the
        // input.
        const std::string_view what = error.what();
        throw JsonError(std::format("not valid UTF-8 JSON:{}", what.substr(what.find(']') + 1, 300)));
    }

    bool null() override { return add_value(nullptr); }
    bool boolean(bool value) override { return add_value(value); }
    bool number_integer(std::int64_t value) override { return add_value(value); }
    bool number_unsigned(std::uint64_t value) override { return add_value(value); }
    bool number_float(double value, const std::string&) override { return add_value(value); }
    bool string(std::string& value) override { return add_value(value); }
    bool binary(Json::binary_t&) override { return add_value(nullptr); }  // JSON text has none.

private:
    /// Every descendant's path repeats the key.
    static constexpr std::size_t max_key_bytes = 1024;

    /// An open array or object.
    struct Level {
        Json value;
        std::string key;  ///< Of an object's current member, or of a streamed array itself.
        std::size_t initial_value_count = 0;
        bool is_streamed = false;
    };

    bool add_value(Json value) {
        if (++value_count_ > max_json_values)
            reject(std::format("exceeds the limit of {} values in a file", max_json_values));
        if (levels_.empty()) {
            root_ = std::move(value);
        } else if (Level& parent = levels_.back(); parent.is_streamed) {
            parent.value.push_back(stream_.reduce_element(parent.key, {value, get_path()}));
            value_count_ = parent.initial_value_count;
        } else if (parent.value.is_array()) {
            parent.value.push_back(std::move(value));
        } else {
            parent.value.emplace(parent.key, std::move(value));
        }
        return true;
    }

    bool push_level(Json container) {
        if (levels_.size() == max_depth_) reject(std::format("nested deeper than {} levels", max_depth_));
        const bool is_streamed = container.is_array() && !levels_.empty() &&
                                 levels_.back().value.is_object() && stream_.is_streamed &&
                                 stream_.is_streamed(get_path());
        levels_.push_back(
            {std::move(container), is_streamed ? levels_.back().key : "", value_count_, is_streamed});
        return true;
    }

    bool pop_level() {
        Json value = std::move(levels_.back().value);
        levels_.pop_back();
        return add_value(std::move(value));
    }

    std::string get_path() const {
        std::string path;
        for (const Level& level : levels_) {
            path += level.value.is_array() ? std::format("[{}]", level.value.size())
                                           : (path.empty() ? "" : ".") + level.key;
        }
        return path;
    }

    [[noreturn]] void reject(std::string_view cause) const { JsonField{root_, get_path()}.reject(cause); }

    Json& root_;
    std::size_t max_depth_;
    const JsonArrayStream& stream_;
    std::size_t value_count_ = 0;
    std::vector<Level> levels_;
};

}  // namespace

std::string read_json_text(const std::filesystem::path& file, std::size_t max_bytes) {
    std::error_code size_error;  // Set for a pipe.
    if (const std::uintmax_t size = file_size(file, size_error); !size_error) check_size(size, max_bytes);

    std::ifstream stream(file, std::ios::binary);
    std::string text;
    for (std::array<char, 65536> chunk{}; stream.read(chunk.data(), chunk.size()).gcount() > 0;) {
        text.append(chunk.data(), static_cast<std::size_t>(stream.gcount()));
        check_size(text.size(), max_bytes);
    }
    if (!stream.is_open() || stream.bad())
        throw JsonError("can't be read: " + std::generic_category().message(errno));
    return text;
}

Json parse_limited_json(std::string_view text, std::size_t max_bytes, std::size_t max_depth,
                        const JsonArrayStream& stream) {
    check_size(text.size(), max_bytes);
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
        throw JsonError("the file is UTF-16; save it as UTF-8");
    Json root;
    DomBuilder builder(root, max_depth, stream);
    Json::sax_parse(text, &builder);
    return root;
}

}  // namespace ashlar::tools
