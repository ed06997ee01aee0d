// The totals of `ashlar view` by tag, name and origin, and its diff of two dumps.
#include "device/allocator_options.hpp"
#include "device/zero_cost_device.hpp"
#include "import/dump_diff.hpp"
#include "sandbox.hpp"
#include "support/catch.hpp"

#include <ashlar/json_dump.hpp>
#include <ashlar/slices.hpp>
#include <nlohmann/json.hpp>

#include <format>
#include <map>
#include <random>
#include <set>

namespace ashlar::tools {
namespace {

/// A dump of one block, in which `allocations` are adjacent.
std::string make_dump_text(nlohmann::json allocations) {
    for (std::uint64_t offset = 0; nlohmann::json& allocation : allocations) {
        allocation["Type"] = "BUFFER";
        allocation["Offset"] = offset;
        offset += allocation.at("Size").get<std::uint64_t>();
    }
    return R"({"General": {"API": "Vulkan", "GPU": "Card"}, "MemoryInfo": {"Heap 0": {"MemoryPools": {"Type 0": {"Flags": []}}}},
        "DefaultPools": {"Type 0": {"DedicatedAllocations": [], "Blocks": {"0": {"TotalBytes": 1048576, "Suballocations": )" +
           allocations.dump() + "}}}}}";
}

nlohmann::json make_sample_allocations() {
    return nlohmann::json::parse(R"([
        {"Size": 3000, "Tag": "textures", "Name": "rock", "Origin": "load.cpp:10", "Frame": 1},
        {"Size": 1000, "Tag": "textures", "Name": "sand\u001b", "Origin": "load.cpp:10", "Frame": 1},
        {"Size": 1000, "Name": "slices", "Slices": [{"Offset": 512, "Size": 200, "Tag": "meshes", "Origin": "mesh.cpp:7"}]}])");
}

}  // namespace

TEST_CASE("view totals by tag, name and origin, and counts a slice's bytes once") {
    const Sandbox sandbox;
    sandbox.write("a.json", make_dump_text(make_sample_allocations()));
    const auto report = nlohmann::json::parse(sandbox.run("view a.json --format json").out);
    CHECK(report.at("total").at("live_bytes") == 5000);
    CHECK(report.at("tags") == nlohmann::json::parse(R"([{"tag": "textures", "bytes": 4000, "count": 2},
        {"tag": null, "bytes": 800, "count": 1}, {"tag": "meshes", "bytes": 200, "count": 1}])"));
    CHECK(report.at("origins").at(2).at("origin") == "mesh.cpp:7");

    const std::string text = sandbox.run("view a.json --top 2").out;
    CHECK(text.starts_with("3 allocations and 1 slice in 1 memory object, on Card\n"));
    CHECK(contains(text,
                   "  By name       live  share  count\n"
                   "  rock      2.93 KiB  60.0%      1\n"
                   "  sand?       1000 B  20.0%      1\n"
                   "  (2 more)    1000 B  20.0%      2\n"));
}

TEST_CASE("A diff shows a new slice and a freed allocation, but not a moved one") {
    const Sandbox sandbox;
    nlohmann::json allocations = make_sample_allocations();
    sandbox.write("old.json", make_dump_text(allocations));
    allocations[2]["Slices"].push_back(
        {{"Offset", 0}, {"Size", 123}, {"Origin", "leak.cpp:42"}, {"Frame", 17}});
    allocations.erase(0);
    sandbox.write("new.json", make_dump_text(allocations));

    const std::string text = sandbox.run("view old.json --diff new.json").out;
    CHECK(contains(text, "  Live            4.88 KiB  1.95 KiB  -2.93 KiB\n"));
    CHECK(contains(text,
                   "  By origin       change  count  live now\n"
                   "  leak.cpp:42     +123 B     +1     123 B\n"
                   "  (no origin)     -123 B      0     677 B\n"
                   "  load.cpp:10  -2.93 KiB     -1    1000 B\n"));
    CHECK(text.ends_with("  New allocations (1)     size\n  leak.cpp:42, frame 17  123 B\n"));
    const auto report = nlohmann::json::parse(sandbox.run("view old.json --diff new.json --format json").out);
    CHECK(report.at("new_allocations") ==
          nlohmann::json::parse(
              R"([{"tag": null, "name": null, "origin": "leak.cpp:42", "frame": 17, "size": 123}])"));
    CHECK_FALSE(contains(sandbox.run("view old.json --diff old.json").out, "By "));
}

TEST_CASE("A buffer that gains or loses its only slice is not new, and equal file names get their paths") {
    const Sandbox sandbox;
    nlohmann::json allocations = make_sample_allocations();
    std::filesystem::create_directory(sandbox.directory / "sliced");
    sandbox.write("sliced/a.json", make_dump_text(allocations));
    allocations[2].erase("Slices");
    sandbox.write("a.json", make_dump_text(allocations));

    const auto report =
        nlohmann::json::parse(sandbox.run("view a.json --diff sliced/a.json --format json").out);
    REQUIRE(report.at("new_allocations").size() == 1);
    CHECK(report.at("new_allocations").at(0).at("size") == 200);
    CHECK(report.at("new").at("dump") == "sliced/a.json");
    CHECK_FALSE(contains(sandbox.run("view sliced/a.json --diff a.json").out, "New allocations"));
}

TEST_CASE("view counts aliases without their bytes, and a diff lists a new one") {
    const Sandbox sandbox;
    nlohmann::json allocations = make_sample_allocations();
    sandbox.write("old.json", make_dump_text(allocations));
    allocations[0]["Aliases"] = nlohmann::json::parse(R"([
        {"Offset": 0, "Size": 3000, "Tag": "post", "Name": "bloom"}, {"Offset": 8, "Size": 100, "Tag": "post"}])");
    sandbox.write("new.json", make_dump_text(allocations));

    CHECK(sandbox.run("view new.json").out.starts_with("3 allocations and 1 slice and 2 aliases in"));
    const auto report = nlohmann::json::parse(sandbox.run("view old.json --diff new.json --format json").out);
    CHECK(report.at("tags") == nlohmann::json::parse(R"([
        {"tag": "post", "bytes": 0, "count": 2, "bytes_change": 0, "count_change": 2}])"));
    CHECK(report.at("new_allocations").at(0).at("name") == "bloom");

    allocations[0]["Aliases"][1]["Size"] = 3000;
    sandbox.write("new.json", make_dump_text(allocations));
    CHECK(contains(sandbox.run("view new.json").errors, "Aliases[1]: ends at 3008, in a parent of 3000"));
}

TEST_CASE("A diff of two dumps of an allocator finds planted leaks by file and line") {
    const ZeroCostDevice device;
    AllocatorOptions options = make_allocator_options(device);
    options.record_origins = true;
    Allocator allocator = *Allocator::create(options);
    const Tag particles = *allocator.create_tag("particles");
    SlicePool pool = *SlicePool::create(allocator);
    const Slice resident_slice = *pool.allocate(500);
    const VkBufferCreateInfo buffer_info = ZeroCostDevice::make_buffer_info(4096, 256);
    std::vector<Buffer> level_buffers(100);
    const auto reload_level = [&] {
        for (Buffer& buffer : level_buffers) buffer = *allocator.create_buffer(buffer_info);
    };
    const Sandbox sandbox;
    reload_level();
    sandbox.write("old.json", json_dump(allocator)->get());

    reload_level();
    const std::string buffer_origin = std::format("{}:{}", __FILE__, __LINE__ + 1);
    const Buffer leaked_buffer = *allocator.create_buffer(buffer_info, {.tag = particles});
    const std::string slice_origin = std::format("{}:{}", __FILE__, __LINE__ + 1);
    const Slice leaked_slice = *pool.allocate(1234, 1, particles);
    sandbox.write("new.json", json_dump(allocator)->get());

    const auto report = nlohmann::json::parse(sandbox.run("view old.json --diff new.json --format json").out);
    using OriginAndBytes = std::pair<std::string, std::int64_t>;
    std::vector<OriginAndBytes> growth;
    for (const auto& row : report.at("origins")) {
        if (row.at("bytes_change") > 0) growth.emplace_back(row.at("origin"), row.at("bytes_change"));
    }
    CHECK(growth == std::vector<OriginAndBytes>{{buffer_origin, 4096}, {slice_origin, 1234}});
    CHECK(report.at("new_allocations").size() == 2);
    CHECK(report.at("tags").at(0).at("bytes") == particles.get_usage().live_bytes);
    CHECK(contains(sandbox.run("view old.json --diff new.json").out, "particles, " + slice_origin));
}

TEST_CASE("A diff of random dumps equals the difference of two multisets") {
    std::mt19937 random(GENERATE(range(1U, 9U)));
    using TagAndSize = std::pair<std::string, std::uint64_t>;
    const Sandbox sandbox;
    std::map<std::string, std::pair<std::int64_t, std::int64_t>> expected_changes;
    const auto make_random_dump = [&](std::int64_t sign, std::multiset<TagAndSize>& model) {
        nlohmann::json allocations = nlohmann::json::array();
        for (auto count = random() % 60; count != 0; --count) {
            const TagAndSize item{std::string(random() % 5, 't'), 1 + random() % 4};
            allocations.push_back({{"Tag", item.first}, {"Size", item.second}});
            model.insert(item);
            expected_changes[item.first].first += sign * static_cast<std::int64_t>(item.second);
            expected_changes[item.first].second += sign;
        }
        sandbox.write("a.json", make_dump_text(allocations));
        return dump::read_dump(sandbox.directory / "a.json");
    };
    std::multiset<TagAndSize> old_model;
    std::multiset<TagAndSize> new_model;
    const dump::Dump old_dump = make_random_dump(-1, old_model);
    const dump::Diff diff = dump::compute_diff(old_dump, make_random_dump(1, new_model));

    std::erase_if(expected_changes,
                  [](const auto& item) { return item.second.first == 0 && item.second.second == 0; });
    decltype(expected_changes) changes;
    for (const dump::Group& group : diff.changes[0])
        changes[group.label] = {group.bytes_change, group.count_change};
    CHECK(changes == expected_changes);
    CHECK(std::ranges::is_sorted(diff.changes[0], std::greater(), &dump::Group::bytes_change));

    std::multiset<TagAndSize> expected_new_items;
    std::ranges::set_difference(new_model, old_model,
                                std::inserter(expected_new_items, expected_new_items.end()));
    std::multiset<TagAndSize> new_items;
    const auto get_size = [&](std::size_t index) { return diff.new_dump.allocations[index].size; };
    for (const std::size_t index : diff.new_allocation_indices)
        new_items.emplace(diff.new_dump.labels[diff.new_dump.allocations[index].label_indices[0]],
                          get_size(index));
    CHECK(new_items == expected_new_items);
    CHECK(std::ranges::is_sorted(diff.new_allocation_indices, std::greater(), get_size));
}

}  // namespace ashlar::tools
