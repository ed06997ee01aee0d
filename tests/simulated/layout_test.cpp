#include "device_fixture.hpp"

namespace {

constexpr std::string_view minimal_layout = R"({"name": "n",
"heaps": [{"size": 1024, "flags": ["DEVICE_LOCAL"]}],
"types": [{"heap": 0, "flags": ["DEVICE_LOCAL", "HOST_VISIBLE"]}]})";

std::string edit_layout(std::string_view from, std::string_view to) {
    std::string text(minimal_layout);
    return text.replace(text.find(from), from.size(), to);
}

template <class Read>
std::string get_error_message(Read read) {
    try {
        read();
    } catch (const LayoutError& error) {
        return error.what();
    }
    return "accepted";
}

}  // namespace

TEST_CASE("a layout file is read") {
    const DeviceLayout layout = find_layout("nvidia-gtx-1660-small-bar", layout_directory);
    CHECK(layout.name == "NVIDIA GeForce GTX 1660");
    CHECK(layout.device_type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
    CHECK(layout.heaps.at(2).size == 224395264);
    CHECK(layout.types.at(4).heapIndex == 2);
    CHECK(layout.get_types_with_flags(VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) == 0b11100);
    CHECK(layout.limits == DeviceLimits{1024, 64, 4096, 4292870144, 64, 64, 16});
    CHECK(layout.optimal_image_types == 0b11U);
    CHECK_FALSE(layout.transient_types);
}

TEST_CASE("limits that a file lacks get the required values") {
    CHECK(parse_layout(minimal_layout, "f").limits == DeviceLimits{131072, 256, 4096, gib, 64, 256, 256});
}

TEST_CASE("a byte order mark and CRLF change nothing") {
    CHECK(serialize_layout(parse_layout("\xEF\xBB\xBF" + edit_layout("\n", "\r\n"), "f")) ==
          serialize_layout(parse_layout(minimal_layout, "f")));
}

TEST_CASE("unnamed flags and special characters round-trip through JSON") {
    DeviceLayout layout = make_test_layout();
    layout.name = "a \"GPU\"\n\\";
    layout.types[0].propertyFlags |= 1U << 31;
    const DeviceLayout read = parse_layout(serialize_layout(layout), "f");
    CHECK(read.name == layout.name);
    CHECK(read.types[0].propertyFlags == layout.types[0].propertyFlags);
}

TEST_CASE("every bundled layout round-trips through the simulated device and JSON") {
    const std::vector<std::string> names = list_bundled_layouts(layout_directory);
    REQUIRE(names.size() >= 12);
    for (const std::string& name : names) {
        DeviceLayout original = find_layout(name, layout_directory);
        DeviceFixture fixture({}, original);
        const DeviceLayout exported = parse_layout(serialize_layout(query_layout(fixture.gpu)), name);
        original.source = exported.source;
        if (!original.optimal_image_types) original.optimal_image_types = exported.optimal_image_types;
        if (!original.transient_types) original.transient_types = exported.transient_types;
        CHECK(serialize_layout(exported) == serialize_layout(original));
    }
}

TEST_CASE("a malformed layout's message names the file, the key and the cause") {
    const auto add_member = [](const std::string& member) { return edit_layout("{", "{" + member + ","); };
    const std::pair<std::string, std::string> cases[] = {
        {"", "not valid UTF-8 JSON: parse error at line 1"},
        {"[]", "top level: must be an object, not an array"},
        {std::string(1000, '['), "[0][0][0][0][0][0][0][0]: nested deeper than 8 levels"},
        {std::string(max_layout_bytes + 1, ' '), "larger than the limit of 65536 bytes"},
        {add_member(R"("version": 2, "novel": 1)"), "version: 2 is newer than this program's 1"},
        {add_member(R"("version": 0)"), "version: must be at least 1, not 0"},
        {add_member(R"("name": "m")"), "name: given twice"},
        {add_member(R"("deviceType": "fast")"), "deviceType: must be one of other, integrated"},
        {add_member(R"("limits": {"atom": 1})"), "limits.atom: unknown key"},
        {add_member(R"("limits": {"nonCoherentAtomSize": 48})"),
         "limits.nonCoherentAtomSize: must be a power of two"},
        {add_member(R"("optimalImageTypes": [1])"), "optimalImageTypes: there is no type 1"},
        {add_member(R"("transientTypes": [32])"), "transientTypes[0]: must be a whole number"},
        {edit_layout(R"("name": "n",)", ""), "name: missing"},
        {edit_layout("1024", "-1"), "heaps[0].size: must be a whole number"},
        {edit_layout("1024", "18446744073709551616"), "heaps[0].size: must be a whole number"},
        {edit_layout("1024", "0"), "heaps[0].size: must be above 0"},
        {edit_layout(R"("heap": 0)", R"("heap": 3)"), "types[0].heap: there is no heap 3"},
        {edit_layout("HOST_VISIBLE", "VISIBLE"), "types[0].flags[1]: must be one of DEVICE_LOCAL"},
        {edit_layout(R"("DEVICE_LOCAL")", ""), "types[0].flags: must have DEVICE_LOCAL exactly when"},
    };
    for (const auto& test_case : cases) {
        const std::string expected = "gpu.json: " + test_case.second;
        CHECK(get_error_message([&] {
                  parse_layout(test_case.first, "gpu.json");
              }).substr(0, expected.size()) == expected);
    }
}

TEST_CASE("a layout is found by name or by path") {
    const std::string directory = layout_directory;
    const auto get_find_error = [&](const std::string& name) {
        return get_error_message([&] { find_layout(name, directory); });
    };
    CHECK(find_layout(directory + "/arm-mali-g68.json", directory).name == "Mali-G68");
    CHECK(get_find_error("mali").find("\n  arm-mali-g68") != std::string::npos);
    CHECK(get_find_error(directory + "/absent.json").starts_with(directory + "/absent.json: can't be read"));
    CHECK(get_find_error(directory).starts_with(directory + ": "));
}
