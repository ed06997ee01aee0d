// Reading dumps, and `ashlar view`.
#include "device/allocator_options.hpp"
#include "device/zero_cost_device.hpp"
#include "import/dump.hpp"
#include "sandbox.hpp"
#include "support/catch.hpp"

#include <ashlar/json_dump.hpp>
#include <nlohmann/json.hpp>

#include <regex>

namespace ashlar::tools {
namespace {

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): only std::bad_alloc is possible
const std::string small_dump = R"({
"General": {"API": "Vulkan", "GPU": "Card"},
"MemoryInfo": {"Heap 0": {"MemoryPools": {"Type 0": {"Flags": ["DEVICE_LOCAL", 256]}}}},
"DefaultPools": {"Type 0": {
  "Blocks": {
    "10": {"TotalBytes": 5000, "Suballocations": [{"Offset": 0, "Type": "FREE", "Size": 5000}]},
    "9": {"TotalBytes": 10000, "Suballocations": [
      {"Offset": 8000, "Type": "IMAGE_OPTIMAL", "Size": 1000},
      {"Offset": 0, "Type": "BUFFER", "Size": 100, "Name": "</script>"},
      {"Offset": 128, "Type": "UNKNOWN", "Size": 872}]}},
  "DedicatedAllocations": [{"Type": "IMAGE_LINEAR", "Size": 300}]}}
})";

std::string make_modified_dump(const std::string& old_text, const std::string& new_text) {
    return std::string(small_dump).replace(small_dump.find(old_text), old_text.size(), new_text);
}

}  // namespace

TEST_CASE("view classifies the four kinds of gap, also in a dump saved on Windows") {
    const Sandbox sandbox;
    const std::string windows = "\xEF\xBB\xBF" + std::regex_replace(small_dump, std::regex("\n"), "\r\n");
    sandbox.write("a.json", GENERATE_COPY(as<std::string>{}, small_dump, windows));
    const auto report = nlohmann::json::parse(sandbox.run("view a.json --format json --html a.html").out);
    CHECK(report.at("total") == nlohmann::json::parse(R"({
        "blocks": 3, "allocations": 4, "committed_bytes": 15300, "live_bytes": 2272, "wasted_bytes": 13028,
        "empty_block_bytes": 5000, "block_end_bytes": 1000, "hole_bytes": 7000, "padding_bytes": 28,
        "largest_gap_bytes": 7000})"));
    CHECK(report.at("worst_blocks").at(0).at("name") == "Type 0, DEVICE_LOCAL: block 9");
    CHECK(report.at("worst_blocks").at(0).at("wasted_bytes") == 8028);
    CHECK(contains(sandbox.read("a.html"), R"("\u003c/script>")"));
    CHECK(contains(sandbox.run("view a.json").out, "holes           6.84 KiB  45.8%"));
}

TEST_CASE("Ashlar's own dump has the same totals as Allocator::usage") {
    const ZeroCostDevice device;
    Allocator allocator = *Allocator::create(make_allocator_options(device));
    const Pool pool = *allocator.create_pool({.memory_type = 1, .name = "terrain"});
    std::vector<Buffer> buffers;
    for (std::uint64_t index = 1; index <= 200; ++index) {
        buffers.push_back(
            *allocator.create_buffer(ZeroCostDevice::make_buffer_info(index * 997, 256),
                                     {.dedicated = index % 50 == 1 ? Dedicated::always : Dedicated::automatic,
                                      .pool = index % 7 == 0 ? PoolRef(pool) : PoolRef{},
                                      .name = index == 2 ? "rock" : nullptr}));
        if (index % 3 == 0) buffers[index / 2 + 1].reset();
    }
    const Sandbox sandbox;
    sandbox.write("a.json", json_dump(allocator)->get());
    const dump::Dump dump = dump::read_dump(sandbox.directory / "a.json");
    const Usage usage = allocator.usage();
    CHECK(dump.total.allocations == usage.allocations);
    CHECK(dump.total.blocks == usage.memory_objects);
    CHECK(dump.total.live_bytes == usage.live_bytes);
    CHECK(dump.total.get_wasted_bytes() == usage.wasted_bytes());
    CHECK(dump.block_map.groups.back().ends_with("terrain"));
    CHECK(std::ranges::count(dump.labels, "rock") == 1);

    sandbox.write("a.json", json_dump(allocator, DumpDetail::totals)->get());
    CHECK(contains(sandbox.run("view a.json").errors, "has totals but no blocks"));
}

TEST_CASE("A malformed dump's message names the file, the JSON path and the cause") {
    const std::string block = "DefaultPools.Type 0.Blocks.9";
    const std::pair<std::string, std::string> cases[] = {
        {small_dump.substr(0, 200), "not valid UTF-8 JSON: parse error at line 6"},
        {make_modified_dump("Card", "Caf\xE9"), "not valid UTF-8 JSON: parse error at line 2"},
        {R"({"\u001b": 1, "\u001b": 2})", "?: given twice"},
        {std::string("\xFF\xFE{\0}\0", 6), "the file is UTF-16; save it as UTF-8"},
        {"{}", "top level: has no \"General\""},
        {std::string(100000, '['), "[0][0][0][0][0][0][0][0][0][0][0][0][0][0][0][0]: nested deeper than 16"},
        {make_modified_dump("Vulkan", "Direct3D 12"), "General.API: must be \"Vulkan\""},
        {make_modified_dump("Type 0", "Type 1"), "DefaultPools.Type 0: is not a memory type"},
        {make_modified_dump("\"10\"", "\"9\""), block + ": given twice"},
        {make_modified_dump("10000", "0"), block + ".TotalBytes: must be at least 1"},
        {make_modified_dump("10000", "9007199254740992"), "DefaultPools.Type 0.Blocks.10.TotalBytes: takes"},
        {make_modified_dump("128", "99"),
         block + ".Suballocations[2]: overlaps the allocation that ends at 100"},
        {make_modified_dump("8000", "9001"),
         block + ".Suballocations[0]: ends at 10001, in a block of 10000"},
        {make_modified_dump("872", "18446744073709551615"),
         block + ".Suballocations[2].Size: must be a whole"},
        {make_modified_dump("872", "-1"), block + ".Suballocations[2].Size: must be a whole"},
        {make_modified_dump("\"Offset\": 128,", ""), block + ".Suballocations[2].Offset: missing"},
        {make_modified_dump("872", R"(872, "Tag": 3)"), block + ".Suballocations[2].Tag: must be a string"},
        {make_modified_dump("872", R"(872, "Slices": [{"Offset": 800, "Size": 73}])"),
         block + ".Suballocations[2].Slices[0]: ends at 873, in a buffer of 872"},
        {make_modified_dump("IMAGE_LINEAR", "FREE"),
         "DefaultPools.Type 0.DedicatedAllocations[0].Type: must be the type of a resource"},
        {R"({"Heap 0": {}, "Total": {"Blocks": 1}})", "top level: has totals but no blocks"},
        {R"({"Heap 0": {"Type 0": {"Flags": []}}, "DedicatedAllocations": {"Type 0": 7}})",
         "DedicatedAllocations.Type 0: must be an array"},
        {"{\"" + std::string(1025, 'k') + "\": 0}",
         std::string(1024, 'k') + ": the key is longer than 1024 bytes"},
    };
    const Sandbox sandbox;
    sandbox.write("a.html", "old");
    const auto check_rejection = [&](const std::string& file, const std::string& cause) {
        const CommandResult result = sandbox.run("view --html a.html " + file);
        const std::string expected = "ashlar: " + file + ": " + cause;
        CHECK(result.errors.substr(0, expected.size()) == expected);
        CHECK(result.exit_code == 2);
    };
    for (const auto& [text, cause] : cases) {
        sandbox.write("a.json", text);
        check_rejection("a.json", cause);
    }
    resize_file(sandbox.directory / "a.json", dump::max_dump_bytes + 1);
    check_rejection("a.json", "larger than the limit");
    check_rejection("none.json", "can't be read: No such file");
    check_rejection("a.html", "is also an input");
    sandbox.write("a.json", small_dump);
    CHECK(contains(sandbox.run("view a.json --diff a.html --html a.html").errors, "is also an input"));
    CHECK(contains(sandbox.run("view a.json --diff none.json --html a.html").errors,
                   "none.json: can't be read"));
    CHECK(sandbox.read("a.html") == "old");
}

TEST_CASE("A gap's type may be in lower case, and a pool without blocks is listed") {
    const Sandbox sandbox;
    auto json = nlohmann::json::parse(make_modified_dump("FREE", "free"));
    json["CustomPools"]["Type 0"] =
        nlohmann::json::parse(R"([{"Name": "idle", "Blocks": {}, "DedicatedAllocations": []}])");
    sandbox.write("a.json", json.dump());
    const dump::Dump dump = dump::read_dump(sandbox.directory / "a.json");
    CHECK(dump.total.allocations == 4);
    CHECK(dump.total.live_bytes == 2272);
    REQUIRE(dump.pools.size() == 2);
    CHECK(dump.pools[1].name == "Type 0, DEVICE_LOCAL, pool idle");
}

TEST_CASE("A file of millions of empty objects is rejected within 500 MB of address space") {
    const auto [prefix, cause] = GENERATE(table<std::string, std::string>(
        {{"[", "exceeds the limit of 1000000 values"},
         {R"({"General": [)", "exceeds the limit of 1000000 values"},
         {R"({"a": {"Suballocations": [)", "a.Suballocations[0].Type: missing"}}));
    std::string objects = "{},";
    while (objects.size() < 24'000'000) objects += objects;
    const Sandbox sandbox;
    sandbox.write("a.json", prefix + objects + "{}]");
#ifdef __SANITIZE_ADDRESS__  // ASan reserves terabytes of address space.
    const CommandResult result = sandbox.run("view a.json");
#else
    const CommandResult result =
        sandbox.run("-c 'ulimit -v 500000 && exec \"$0\" view a.json' '" ASHLAR_COMMAND "'", "sh");
#endif
    CHECK(contains(result.errors, cause));
    CHECK(result.exit_code == 2);
}

TEST_CASE("view reads a dump by VMA 2") {
    const Sandbox sandbox;
    sandbox.write("a.json", R"({
"Total": {"Blocks": 4},
"Heap 0": {"Size": 65536, "Flags": ["DEVICE_LOCAL"], "Type 0": {"Flags": ["DEVICE_LOCAL"]}},
"Heap 1": {"Size": 65536, "Flags": [], "Type 1": {"Flags": ["HOST_VISIBLE"]}},
"DedicatedAllocations": {
  "Type 0": [{"Type": "IMAGE_OPTIMAL", "Size": 500, "UserData": "sky", "CreationFrameIndex": 3}],
  "Type 1": [{"Type": "BUFFER", "Size": 70, "UserData": "000001F5D987A0C0"}]},
"DefaultPools": {"Type 0": {"Blocks": {"2": {"TotalBytes": 1000, "Suballocations": [
  {"Offset": 0, "Type": "BUFFER", "Size": 100, "UserData": "0x55d0c0ffee00"},
  {"Offset": 100, "Type": "FREE", "Size": 900}]}}}},
"Pools": {"4": {"Name": "ui", "MemoryTypeIndex": 1, "Blocks": {"0": {"TotalBytes": 2000, "Suballocations": [
  {"Offset": 0, "Type": "BUFFER", "Size": 2000, "UserData": "font"}]}}}}})");
    const dump::Dump dump = dump::read_dump(sandbox.directory / "a.json");
    CHECK(dump.block_map.groups == std::vector<std::string>{"Type 0, DEVICE_LOCAL", "Type 1, HOST_VISIBLE",
                                                            "Type 1, HOST_VISIBLE, pool 4 - ui"});
    CHECK(dump.labels == std::vector<std::string>{"", "sky", "font"});
    CHECK(dump.allocations.at(1).frame == 3);
    CHECK(dump.total.live_bytes == 2670);
    CHECK(sandbox.run("view a.json").out.starts_with("4 allocations in 4 memory objects\n"));
}

}  // namespace ashlar::tools
