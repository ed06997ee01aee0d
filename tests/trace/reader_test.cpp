#include "trace/reader.hpp"

#include "support/catch.hpp"
#include "trace/random.hpp"
#include "trace/writer.hpp"

#include <format>
#include <sstream>

using namespace ashlar::tools::trace;
using namespace std::string_literals;

namespace {

Trace parse_trace(std::string_view text) { return load(Reader(text, "t")); }

template <class... Source>
std::string get_read_error(const Source&... source) {
    try {
        load(Reader(source...));
    } catch (const ReadError& error) {
        return error.what();
    }
    return "no error";
}

}  // namespace

TEST_CASE("Parsing ignores line endings, letter case, whitespace and a byte order mark") {
    const std::string text =
        GENERATE("a 7 buffer 100 64 upload\na 900 linear-image 5 1 target\nf 7\nn\na 7 image 8 16 gpu\n",
                 "\xEF\xBB\xBF# title\r\nashlar-trace 1\r\na 7 buffer 100 64 upload\r\n\r\na 900 "
                 "linear-image 5 1 target\r\n"
                 "f 7\r\nn\r\na 7 image 8 16 gpu",
                 "# old\rA\t7  Buffer 100 64 UPLOAD # why\r  a 900 Linear-Image 5 1 target\t\rF 007#x\r "
                 "\rN\ra 7 image 8 16 gpu\r");
    const Trace trace = parse_trace(text);
    CHECK(trace.slot_count == 2);
    CHECK(trace.events == std::vector<Event>{{Op::allocate, Kind::buffer, Intent::upload, 0, 100, 64},
                                             {Op::allocate, Kind::linear_image, Intent::target, 1, 5, 1},
                                             {Op::free, Kind::buffer, Intent::upload, 0, 100, 64},
                                             {Op::frame},
                                             {Op::allocate, Kind::image, Intent::gpu, 0, 8, 16}});
}

TEST_CASE("A parse error names the file, the line and the cause") {
    const std::pair<std::string, std::string> cases[] = {
        {"n\r\n\r\nf 3", "t:3: free of unknown id 3"},
        {"a 1 buffer 1 1 gpu\nf 1\nf 1", "t:3: free of unknown id 1"},
        {"a 1 buffer 1 1 gpu\na 1 image 1 1 gpu", "t:2: duplicate id 1"},
        {"a 1 buffer 18446744073709551616 1 gpu", "t:1: size '18446744073709551616' overflows"},
        {"a 1 buffer 281474976710657 1 gpu", "t:1: size '281474976710657' overflows"},
        {"a 1 buffer 0 1 gpu", "t:1: size is zero"},
        {"a 1 buffer -1 1 gpu", "t:1: size '-1' is not a whole number"},
        {"a 1 buffer 1,024 1 gpu", "t:1: size '1,024' is not a whole number"},
        {"a 1 buffer 1 0 gpu", "t:1: alignment 0 is not a power of two"},
        {"a 1 buffer 1 48 gpu", "t:1: alignment 48 is not a power of two"},
        {"a 1 mesh 1 1 gpu", "t:1: kind 'mesh' is unknown: expected one of buffer, image, linear-image"},
        {"a 1 buffer 1 1 cpu", "t:1: intent 'cpu' is unknown"},
        {"free 1", "t:1: event 'free' is unknown"},
        {"a 1 buffer 1 1 # gpu", "t:1: missing intent"},
        {"", "t:1: the trace is empty"},
        {"f", "t:1: missing id"},
        {"n 1", "t:1: extra field '1'"},
        {"a 1 buffer 1 1 gpu x", "t:1: extra field 'x'"},
        {"ashlar-trace 3 more", "t:1: format version 3 needs a newer Ashlar"},
        {"ashlar-trace 1\na 1 buffer 1 1 gpu\nu 1", "t:3: event 'u' needs format version 2"},
        {"a 1 buffer 1 1 gpu\nf 1\nu 1", "t:3: use of unknown id 1"},
        {"a 1 buffer 1 1 gpu\nu 1 2", "t:2: extra field '2'"},
        {"u", "t:1: missing id"},
        {"n\nashlar-trace 1", "t:2: the version line must come once"},
        {"n\n" + std::string(max_line_bytes + 1, '#'), "t:2: line is longer than 4096 bytes"},
        {"\xFF\xFEn\0\n\0"s, "t:1: the file is UTF-16"},
        {"\x1F\x8B\x08\0"s, "t:1: binary data"},
    };
    for (const auto& [text, message] : cases)
        CHECK(get_read_error(text, "t").substr(0, message.size()) == message);

    CHECK(get_read_error(ASHLAR_SOURCE_DIR) == ASHLAR_SOURCE_DIR ": is a directory, not a trace");
    CHECK(get_read_error("absent.trace") == "absent.trace: cannot open: No such file or directory");
}

TEST_CASE("Ids map to their allocations, whether or not they equal their slots") {
    Random random(2);
    std::string text;
    std::vector<std::uint64_t> expected_sizes;
    std::array<std::uint64_t, 6> sizes_by_id{};
    for (std::uint64_t line = 1; line <= 300; ++line) {
        const auto id = static_cast<std::size_t>(random.below(sizes_by_id.size()));
        const std::string allocate = std::format("a {} buffer {} 1 gpu\n", id, line);
        const std::string free = std::format("f {}\n", id);
        const bool is_live = sizes_by_id[id] != 0;
        REQUIRE(
            get_read_error(text + (is_live ? allocate : free), "t")
                .starts_with(std::format("t:{}: {}", line, is_live ? "duplicate id" : "free of unknown id")));
        text += is_live ? free : allocate;
        expected_sizes.push_back(is_live ? sizes_by_id[id] : line);
        sizes_by_id[id] = is_live ? 0 : line;
    }
    CHECK(std::ranges::equal(parse_trace(text).events, expected_sizes, {}, &Event::size));
}

TEST_CASE("Live sizes whose sum overflows are rejected") {
    std::string text;
    for (int id = 0; id < 65536; ++id) text += std::format("a {} image 281474976710656 1 gpu\n", id);
    CHECK(get_read_error(text, "t") == "t:65536: the sum of the live sizes overflows 64 bits");
}

TEST_CASE("An overlong line is rejected before more input is consumed") {
    Reader reader(std::string(1 << 20, 'x'), "t");
    CHECK_THROWS_AS(reader.next(), ReadError);
    CHECK(reader.bytes_read() == 0);
}

TEST_CASE("Lines of any length are counted correctly across buffer refills") {
    Random random(1);
    std::string text;
    for (int line = 0; line < 500; ++line) {
        const std::size_t length = random.below(2) ? max_line_bytes : random.between(1, max_line_bytes);
        text += "n" + std::string(length - 1, ' ') + "\r\n";
    }
    Reader reader(text, "t");
    for (std::uint64_t line = 1; reader.next(); ++line) REQUIRE(reader.line_number() == line);
    CHECK(reader.line_number() == 500);
    CHECK(reader.bytes_read() == reader.total_bytes());
}

TEST_CASE("A trace round-trips through the writer and the reader") {
    const Trace trace = load(ASHLAR_SOURCE_DIR "/data/traces/supertuxkart-vulkan.trace");
    std::ostringstream out;
    Writer writer(out);
    writer.comment("a name with\r\nn\nin it " + std::string(2 * max_line_bytes, 'n'));
    for (const Event& event : trace.events) writer.write(event);
    CHECK(out.str().starts_with("ashlar-trace 1\n# a name with\n# n\n"));
    CHECK((parse_trace(out.str()).events == trace.events));
}

TEST_CASE("A use repeats its allocation's fields, and only a trace with uses is written as version 2") {
    const Trace trace = parse_trace("ashlar-trace 2\na 7 image 8 16 gpu\nU 7 # comment\nn\nf 7");
    CHECK(trace.events.at(1) == Event{Op::use, Kind::image, Intent::gpu, 0, 8, 16});
    CHECK(get_required_version(parse_trace("ashlar-trace 2\nn")) == 1);
    std::ostringstream out;
    Writer writer(out, get_required_version(trace));
    for (const Event& event : trace.events) writer.write(event);
    CHECK(out.str() == "ashlar-trace 2\na 0 image 8 16 gpu\nu 0\nn\nf 0\n");
    CHECK_THROWS_AS(Writer(out).write(trace.events[1]), std::logic_error);
}

TEST_CASE("The bundled traces have the documented allocation and frame counts") {
    const std::tuple<std::string, int, int> traces[] = {
        {"chromium-angle", 1258, 1846},       {"minetest-zink", 91021, 6188},
        {"ml/pytorch-gpt2-train", 17723, 24}, {"ml/pytorch-llama-generate", 35437, 5},
        {"mpv-vulkan", 3355, 1495},           {"openarena-zink", 52159, 4096},
        {"supertuxkart-vulkan", 4802, 5434}};
    for (const auto& [name, allocations, frames] : traces) {
        const std::vector<Event> events = load(ASHLAR_SOURCE_DIR "/data/traces/" + name + ".trace").events;
        CHECK(std::ranges::count(events, Op::allocate, &Event::op) == allocations);
        CHECK(std::ranges::count(events, Op::frame, &Event::op) == frames);
    }
}
