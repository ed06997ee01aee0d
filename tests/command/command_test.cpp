// The built command, end to end.
#include "layout/layout.hpp"
#include "sandbox.hpp"
#include "support/catch.hpp"
#include "trace/reader.hpp"
#include "trace/workloads.hpp"

#include <nlohmann/json.hpp>

namespace ashlar::tools {

TEST_CASE("replay reports its metrics as JSON") {
    const CommandResult result = Sandbox().run(
        "replay chromium-angle --device vulkan:lavapipe --algorithm buddy --verify --defragment --validate "
        "--max-events 1000 --format json");
    CAPTURE(result.out, result.errors);
    REQUIRE(result.exit_code == 0);
    const auto report = nlohmann::json::parse(result.out);
    for (const char* key : {"allocations", "peak_live_bytes", "peak_committed_bytes", "device_allocations",
                            "moved_bytes", "verified_bytes"})
        CHECK(report.at(key).get<std::uint64_t>() > 0);
    for (const char* key : {"failed", "corrupt", "validation_errors"}) CHECK(report.at(key) == 0);
    CHECK(report.at("events") == 1000);
    CHECK(report.at("algorithm") == "buddy");
    CHECK(report.at("validated") == true);
}

TEST_CASE("replay prints a text summary, and no progress if stderr is not a terminal") {
    const Sandbox sandbox;
    sandbox.write("a.trace",
                  "\xEF\xBB\xBF"
                  "A 0\tBuffer 1536 4 gpu\r\n\r\nn");
    const CommandResult result = sandbox.run("replay a.trace --device apple-m2-moltenvk --verify");
    CAPTURE(result.out);
    CHECK(result.exit_code == 0);
    CHECK(result.errors.empty());
    for (const char* part :
         {"Apple M2 (simulated)", "1.50 KiB live", "holes", "Verified     1.50 KiB", "Passed"})
        CHECK(contains(result.out, part));
}

TEST_CASE("replay --chrome-trace writes counters that reach the summary's peaks, and overwrites no trace") {
    const Sandbox sandbox;
    const std::string trace_text = "a 0 buffer 4194304 256 gpu\nn\na 1 buffer 1048576 256 upload\nf 0\nn\n";
    sandbox.write("a.trace", trace_text);
    const std::string arguments =
        "replay a.trace --device nvidia-gtx-1660-small-bar --format json --chrome-trace ";
    const auto report = nlohmann::json::parse(sandbox.run(arguments + "memory.json").out);
    for (const std::string& text : {sandbox.read("memory.json"), sandbox.run(arguments + "-").out}) {
        const nlohmann::json events = nlohmann::json::parse(text).at("traceEvents");
        for (const std::string counter : {"live_bytes", "committed_bytes"}) {
            std::uint64_t peak_bytes = 0;
            for (const nlohmann::json& event : events)
                peak_bytes = std::max(peak_bytes, event.at("args").value(counter, std::uint64_t{0}));
            CHECK(peak_bytes == report.at("peak_" + counter).get<std::uint64_t>());
        }
    }
    CHECK(contains(sandbox.run(arguments + "a.trace").errors, "is also an input"));
    CHECK(contains(sandbox.run(arguments + "b.trace").errors, "is named like an input"));
    CHECK(contains(sandbox.run(arguments + "missing/memory.json").errors, "can't be written"));
    CHECK(sandbox.read("a.trace") == trace_text);
}

TEST_CASE("A failed allocation is counted with its cause, and the exit code is 1") {
    const Sandbox sandbox;
    sandbox.write("a.trace", "a 0 buffer 64 4 gpu\na 1 buffer 64 4 readback\nf 1\n");
    const std::string arguments = "replay a.trace --device nvidia-gtx-1660-small-bar --max-objects 1";
    const CommandResult text = sandbox.run(arguments);
    CHECK(text.exit_code == 1);
    CHECK(contains(text.out, "1: the device's limit on memory objects is reached"));
    CHECK(contains(text.out, "FAILED"));

    const auto report = nlohmann::json::parse(sandbox.run(arguments + " --format json").out);
    CHECK(report.at("failed") == 1);
    CHECK(report.at("failures").at(describe(Error::too_many_objects)) == 1);
    CHECK(report.at("validation_errors") == 0);
}

TEST_CASE("JSON output escapes names and keeps them strings") {
    const Sandbox sandbox;
    DeviceLayout layout = read_layout(ASHLAR_SOURCE_DIR "/data/devices/swiftshader.json");
    layout.name = R"(My "GPU", \ é)";
    sandbox.write("gpu.json", serialize_layout(layout));
    sandbox.write("1e3", "n\n");
    sandbox.write("caf\xE9", "n\n");

    const auto report = nlohmann::json::parse(sandbox.run("replay 1e3 --device gpu.json --format json").out);
    CHECK(report.at("trace") == "1e3");
    CHECK(report.at("device") == layout.name);
    CHECK(nlohmann::json::parse(sandbox.run("replay caf* --device gpu.json --format json").out).at("trace") ==
          "caf\uFFFD");
}

TEST_CASE("Control characters in names are replaced in text output") {
    const Sandbox sandbox;
    DeviceLayout layout = read_layout(ASHLAR_SOURCE_DIR "/data/devices/swiftshader.json");
    layout.name = "GPU\x1b[2J";
    sandbox.write("\x1b.json", serialize_layout(layout));
    sandbox.write("\x1b.trace", "a 0 buffer 64 4 gpu\n");
    for (const std::string command : {"replay *.trace", "compare *.trace", "explain", "devices"}) {
        const std::string out = sandbox.run(command + " --device *.json").out;
        CAPTURE(command);
        CHECK(contains(out, "GPU?[2J"));
        CHECK_FALSE(contains(out, "\x1b"));
    }
}

TEST_CASE("Bad usage and bad input give one line that names the cause, and exit code 2") {
    const Sandbox sandbox;
    sandbox.write("bad.trace", "n\nf 7\n");
    sandbox.write("bad.json", "{}");
    const std::pair<const char*, const char*> cases[] = {
        {"", "subcommand is required"},
        {"rewind", "rewind"},
        {"replay", "trace is required"},
        {"replay nothing", "nothing: neither a file nor a bundled trace"},
        {"replay ./nothing", "./nothing"},
        {"replay bad.trace --device swiftshader", "bad.trace:2: free of unknown id 7"},
        {"replay mpv-vulkan --algorithm best", "unknown algorithm 'best'"},
        {"replay mpv-vulkan --format xml", "--format"},
        {"replay mpv-vulkan --max-events -1", "--max-events: '-1' is not a whole number"},
        {"replay mpv-vulkan --max-objects 0", "--max-objects: '0' is not a whole number from 1"},
        {"replay mpv-vulkan --max-objects 4294967296", "--max-objects"},
        {"replay mpv-vulkan --device swiftshader --max-objects 1 --verify", "limit on memory objects"},
        {"replay mpv-vulkan --device bad.json", "bad.json: "},
        {"replay mpv-vulkan --device vulkan:abacus", "no Vulkan device matches 'abacus'"},
        {"explain --device abacus", "abacus: neither a file nor a bundled layout"},
        {"generate tiny", "tiny"},
        {"view ''", "the argument after 'view' is empty"},
        {"record -o '' -- true", "the argument after '-o' is empty"},
        {"generate frames --seed x", "--seed"},
        {"generate frames -o missing/a.trace", "missing/a.trace: can't be written"},
        {"devices --device swiftshader >&-", "standard output can't be written"}};
    for (const auto& [arguments, cause] : cases) {
        const CommandResult result = sandbox.run(arguments);
        INFO(arguments << " gave " << result.errors);
        CHECK(result.exit_code == 2);
        CHECK(result.out.empty());
        CHECK(result.errors.starts_with("ashlar: "));
        CHECK(contains(result.errors, cause));
        CHECK(result.errors.find('\n') == result.errors.size() - 1);
    }
    CHECK(sandbox.run("replay --help").exit_code == 0);
}

TEST_CASE("devices lists the real and the bundled ones, and exports a layout that replay takes") {
    const Sandbox sandbox;
    const CommandResult list = sandbox.run("devices");
    CHECK(list.exit_code == 0);
    CHECK(contains(list.out, "vulkan:0"));
    for (const std::string& name : list_bundled_layouts(ASHLAR_SOURCE_DIR "/data/devices"))
        CHECK(contains(list.out, name));

    REQUIRE(sandbox.run("devices --export mine.json").exit_code == 0);
    CHECK(sandbox.run("devices --export").out == sandbox.read("mine.json"));
    CHECK(contains(sandbox.run("devices --export --device arm-mali-g68").out, "Mali-G68"));
    CHECK(sandbox.run("replay mpv-vulkan --device mine.json --max-events 100").exit_code == 0);
}

TEST_CASE("a PyTorch trace is found by its name") {
    CHECK(Sandbox()
              .run("replay pytorch-gpt2-train --device nvidia-gtx-1660-small-bar --max-events 100")
              .exit_code == 0);
}

TEST_CASE("explain shows each intent's type, its fallbacks and the reasons") {
    const Sandbox sandbox;
    const CommandResult discrete = sandbox.run("explain --device nvidia-gtx-1660-small-bar");
    CAPTURE(discrete.out);
    CHECK(discrete.exit_code == 0);
    CHECK(contains(discrete.out,
                   "dynamic buffer: needs host-visible, coherent; prefers device-local; avoids cached\n"
                   "  gets type 4   heap 2   meets every wish\n"
                   "  then type 2   heap 1   lacks device-local\n"));
    CHECK(contains(sandbox.run("explain --device arm-mali-g68").out,
                   "transient target image: prefers device-local, lazy; avoids host-visible\n"
                   "  gets type 2   heap 0   meets every wish\n"));
}

TEST_CASE("generate writes the benchmarks' workload, and a failed run keeps the old file") {
    const Sandbox sandbox;
    REQUIRE(sandbox.run("generate streaming-50 --seed 010 -o a.trace").exit_code == 0);
    CHECK((trace::load(sandbox.directory / "a.trace").events == trace::generate("streaming-50", 10).events));

    const std::string before = sandbox.read("a.trace");
    CHECK((sandbox.run("generate streaming-50 --seed 10").out == before));
    CHECK(sandbox.run("generate tiny -o a.trace").exit_code == 2);
    CHECK((sandbox.read("a.trace") == before));
}

TEST_CASE("An installed command finds its data beside it") {
    const Sandbox sandbox;
    create_directories(sandbox.directory / "bin");
    create_directories(sandbox.directory / "share/ashlar/traces");
    create_directories(sandbox.directory / "share/ashlar/devices");
    copy_file(ASHLAR_COMMAND, sandbox.directory / "bin/ashlar");
    copy_file(ASHLAR_SOURCE_DIR "/data/devices/swiftshader.json",
              sandbox.directory / "share/ashlar/devices/own.json");
    sandbox.write("share/ashlar/traces/own.trace", "n\n");
    CHECK(sandbox.run("replay own --device own", "bin/ashlar").exit_code == 0);
    CHECK(sandbox.run("replay own.trace --device own", "bin/ashlar").exit_code == 0);
}

}  // namespace ashlar::tools
