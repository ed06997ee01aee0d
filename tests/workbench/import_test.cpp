// `ashlar import`.
#include "workbench/helpers.hpp"

namespace ashlar::tools {
namespace {

/// Writes the pickle of a Python expression to a.pickle.
void write_pickle(const Sandbox& sandbox, const std::string& expression) {
    sandbox.write("write.py",
                  "import os, pickle, sys\nsys.stdout.buffer.write(pickle.dumps(" + expression + "))\n");
    const CommandResult result = sandbox.run("write.py", "python3");
    REQUIRE(result.exit_code == 0);
    sandbox.write("a.pickle", result.out);
}

std::string import_events(const Sandbox& sandbox, const std::string& arguments) {
    const std::string text = run_for_output(sandbox, "import -o - " + arguments);
    return text.substr(text.find("\na ") + 1);
}

constexpr const char* gpuinfo_report = R"({
    "environment": {"reportversion": "2.0"},
    "extended": {"deviceproperties2": [{"name": "maxMemoryAllocationSize", "value": "4294967292"}]},
    "memory": {"memoryHeaps": [{"flags": 1, "size": "0x1f0000000"}, {"flags": 0, "size": 1024}],
               "memoryTypes": [{"heapIndex": 0, "propertyFlags": 1}, {"heapIndex": 1, "propertyFlags": 6}]},
    "properties": {"deviceName": "Test GPU", "deviceType": 2,
                   "limits": {"bufferImageGranularity": "0x40", "maxMemoryAllocationCount": 4294967295}}})";

}  // namespace

TEST_CASE(
    "The bundled snapshot imports with its 55 allocations, and the PyTorch model reserves its segments") {
    const Sandbox sandbox;
    run_for_output(sandbox, "import '" ASHLAR_SOURCE_DIR "/data/snapshots/pytorch-mlp.pickle' -o mlp.trace");
    const auto trace =
        run_for_json(sandbox, "compare mlp.trace --algorithms pytorch --repeats 0").at("traces").at(0);
    CHECK(trace.at("allocations") == 55);
    CHECK(trace.at("span_lower_bound_bytes") == 159'408'136);
    CHECK(trace.at("results").at(0).at("device_allocations") == 10);
    CHECK(trace.at("results").at(0).at("peak_committed_bytes") == 164 << 20);
}

TEST_CASE("Allocations from before a snapshot's ring buffer are live from the start of the trace") {
    const Sandbox sandbox;
    write_pickle(sandbox, R"({
        'segments': [{'device': 1, 'address': 4096, 'blocks': [
            {'size': 512, 'requested_size': 20, 'state': 'active_allocated'}, {'size': 512, 'state': 'inactive'},
            {'size': 512, 'requested_size': 30, 'state': 'active_awaiting_free'}]}],
        'device_traces': [[], [{'action': 'free_requested', 'addr': 4096, 'size': 10}, {'action': 'oom', 'size': 9},
                               {'action': 'free_completed', 'addr': 4096, 'size': 10},
                               {'action': 'alloc', 'addr': 4096, 'size': 20}]]})");
    CHECK(import_events(sandbox, "a.pickle") ==
          "a 0 buffer 10 512 gpu\na 2 buffer 30 512 gpu\nf 0\na 1 buffer 20 512 gpu\n");
}

TEST_CASE("A snapshot of several GPUs needs --gpu") {
    const Sandbox sandbox;
    write_pickle(
        sandbox,
        "{'segments': [], 'device_traces': [[{'action': 'alloc', 'addr': 0, 'size': n}] for n in (1, 2)]}");
    check_rejected(sandbox, "import a.pickle -o -", "has data of the GPUs [0, 1]; select one with --gpu N");
    CHECK(import_events(sandbox, "a.pickle --gpu 1") == "a 0 buffer 2 512 gpu\n");
    check_rejected(sandbox, "import a.pickle -o - --gpu 2", "has no allocation on GPU 2");
}

TEST_CASE("A pickle that is not a snapshot is rejected with its cause, and the output is unchanged") {
    const Sandbox sandbox;
    sandbox.write("out.trace", "old");
    const auto check_pickle = [&](const std::string& cause) {
        check_rejected(sandbox, "import a.pickle -o out.trace", "a.pickle: " + cause);
    };
    write_pickle(sandbox, "os.getcwd");
    check_pickle("refers to the Python global 'posix.getcwd'");
    write_pickle(sandbox,
                 "{'segments': [], 'device_traces': [[{'action': 'alloc', 'addr': 0, 'size': -1}]]}");
    check_pickle("snapshot.device_traces[0][0].size: must be from 0");
    sandbox.write("a.pickle", sandbox.read("a.pickle").substr(0, 30));
    check_pickle("not a valid pickle");
    // 100,000 nested lists, and then a memo index that needs a table of 32 GiB.
    sandbox.write("a.pickle", "\x80\x02" + std::string(100000, ']') + std::string(99999, 'a') + ".");
    check_pickle("snapshot.segments[0]: must be of type dict, not list");
    sandbox.write("a.pickle", "\x80\x02Nr\xff\xff\xff\x7f.");
    check_pickle("");
    resize_file(sandbox.directory / "a.pickle", std::uint64_t{2} << 30);
    check_pickle("larger than the limit");
    CHECK(sandbox.read("out.trace") == "old");
}

TEST_CASE("A MiniMalloc CSV file imports with frees before the allocations of the same time") {
    const Sandbox sandbox;
    sandbox.write("a.txt", "\xEF\xBB\xBFid;Lower;Upper;Size;alignment\r\nb;3;9;20;4\r\na;0;3;10;1\r\n");
    CHECK(import_events(sandbox, "a.txt") == "a 0 buffer 10 1 gpu\nf 0\na 0 buffer 20 4 gpu\nf 0\n");
    check_rejected(sandbox, "import a.txt -o ./a.txt", "is also the input");
}

TEST_CASE("A vulkan.gpuinfo.org report imports as a layout that --device accepts") {
    const Sandbox sandbox;
    sandbox.write("report.json", gpuinfo_report);
    run_for_output(sandbox, "import report.json -o gpu.json");
    const auto layout = nlohmann::json::parse(run_for_output(sandbox, "devices --export --device gpu.json"));
    CHECK(layout.at("deviceType") == "discrete");
    CHECK(layout.at("heaps").at(0).at("size") == 0x1f0000000);
    CHECK(layout.at("types").at(1).at("flags") == nlohmann::json{"HOST_VISIBLE", "HOST_COHERENT"});
    CHECK(layout.at("limits").at("bufferImageGranularity") == 64);
    CHECK(layout.at("limits").at("maxMemoryAllocationSize") == 4294967292);

    std::string broken = gpuinfo_report;
    sandbox.write("report.json", broken.replace(broken.find("0x40"), 4, "64 B"));
    check_rejected(sandbox, "import report.json -o -",
                   "properties.limits.bufferImageGranularity: must be a whole number");
    sandbox.write("report.json", std::string(1'000'000, '['));
    check_rejected(sandbox, "import report.json -o -", "nested deeper");
    resize_file(sandbox.directory / "report.json", std::uint64_t{2} << 30);
    check_rejected(sandbox, "import report.json -o -", "larger than the limit");
}

TEST_CASE("Other subcommands name a foreign format and the command that helps") {
    const Sandbox sandbox;
    sandbox.write("report.json", gpuinfo_report);
    sandbox.write("a.csv", "id,lower,upper,size\na,0,1,1\n");
    sandbox.write("a.pickle", "\x80\x04N.");
    sandbox.write("info.json",
                  R"({"capabilities": {"device": {"properties": {"VkPhysicalDeviceProperties": {}}}}})");
    const std::pair<std::string, std::string> hints[] = {
        {"report.json", "is a vulkan.gpuinfo.org report; `ashlar import report.json -o"},
        {"a.csv", "is a MiniMalloc CSV file; `ashlar import a.csv -o"},
        {"a.pickle", "is a PyTorch memory snapshot; `ashlar import a.pickle -o"},
        {"info.json", "is vulkaninfo's JSON; for a layout, run `ashlar devices --export"}};
    for (const auto& [file, hint] : hints) {
        for (const std::string command :
             {"compare ", "replay --device swiftshader ", "view ", "explain --device "})
            check_rejected(sandbox, command + file, hint);
    }
    check_rejected(sandbox, "import info.json -o -", "is vulkaninfo's JSON");
}

TEST_CASE("A pickled list of segments imports as its live blocks") {
    const Sandbox sandbox;
    write_pickle(sandbox, "[{'address': 0, 'blocks': [{'size': 512, 'state': 'active_allocated'}]}]");
    CHECK(import_events(sandbox, "a.pickle") == "a 0 buffer 512 512 gpu\n");
}

TEST_CASE("A CSV file's totals row is skipped, but a buffer named like one is imported") {
    const Sandbox sandbox;
    const auto import_rows = [&](const std::string& rows) {
        sandbox.write("a.csv", "id,lower,upper,size\na,0,3,10\n" + rows);
        return import_events(sandbox, "a.csv");
    };
    const std::string expected = import_rows("b,1,4,20\n");
    for (const std::string totals : {"Total,1,7,30", "TOTAL:,,,30", "Grand Total,0,4,30", "Sum,,,30"})
        CHECK(import_rows("b,1,4,20\n" + totals) == expected);
    CHECK(import_rows("Subtotal,,,10\nb,1,4,20\n") == expected);
    CHECK(import_rows("total,1,4,20\n") == expected);
    CHECK(import_rows("sum,1,4,10\n") == import_rows("b,1,4,10\n"));
}

TEST_CASE("import rejects a CSV file without rows") {
    const Sandbox sandbox;
    sandbox.write("a.txt", "id,lower,upper,size\n");
    check_rejected(sandbox, "import a.txt -o -", "a.txt: has no allocation to import");
}

}  // namespace ashlar::tools
