// `ashlar run` and its layer, over Lavapipe.
#include "command/sandbox.hpp"
#include "layout/layout.hpp"
#include "support/catch.hpp"

#include <nlohmann/json.hpp>

#include <format>

namespace ashlar::tools {
namespace {

using nlohmann::json;

constexpr std::uint64_t one_mib = 1 << 20;

constexpr const char* test_layout = R"({
  "name": "Test GPU",
  "deviceType": "discrete",
  "heaps": [{"size": 33554432, "flags": ["DEVICE_LOCAL"]}, {"size": 67108864, "flags": []}],
  "types": [{"heap": 0, "flags": ["DEVICE_LOCAL"]},
            {"heap": 1, "flags": ["HOST_VISIBLE", "HOST_COHERENT"]},
            {"heap": 1, "flags": ["HOST_VISIBLE", "HOST_CACHED"]},
            {"heap": 0, "flags": ["DEVICE_LOCAL", "LAZILY_ALLOCATED"]}],
  "limits": {"bufferImageGranularity": 65536, "maxMemoryAllocationCount": 6, "maxMemoryAllocationSize": 20971520},
  "optimalImageTypes": [0]
})";

struct RunResult : CommandResult {
    json report;

    std::vector<std::string> list_rules(const char* key = "violations") const {
        std::vector<std::string> rules;
        for (const json& finding : report.at(key)) rules.push_back(finding.at("rule"));
        return rules;
    }
};

struct RunSandbox : Sandbox {
    RunSandbox() { write("gpu.json", test_layout); }

    RunResult run_with_report(const std::string& options, const std::string& program) const {
        const CommandResult result =
            run(std::format("run --format json -o report.json {} -- {}", options, program));
        INFO(options << " -- " << program << "\n" << result.errors);
        REQUIRE(result.exit_code != 2);
        return {result, json::parse(read("report.json"))};
    }
    RunResult run_scenario(const std::string& scenario, const std::string& options = "") const {
        return run_with_report("--device gpu.json " + options, "'" ASHLAR_EMULATED_PROGRAM "' " + scenario);
    }
};

void require_passed(const RunResult& result) {
    CAPTURE(result.errors, result.report);
    REQUIRE(result.exit_code == 0);
    CHECK(result.report["passed"] == true);
    for (const char* key :
         {"violation_count", "warning_count", "leaked_memory_objects", "leaked_buffers", "leaked_images"})
        CHECK(result.report[key] == 0);
}

}  // namespace

TEST_CASE("A program sees each bundled layout's heaps, types, limits and memoryTypeBits") {
    const RunSandbox sandbox;
    const std::filesystem::path directory = ASHLAR_SOURCE_DIR "/data/devices";
    const std::string export_arguments = "devices --export --device vulkan:lavapipe";
    const DeviceLayout real = parse_layout(sandbox.run(export_arguments).out, "real");
    for (const std::string& name : list_bundled_layouts(directory)) {
        CAPTURE(name);
        const RunResult result =
            sandbox.run_with_report("--device " + name, "'" ASHLAR_COMMAND "' " + export_arguments);
        require_passed(result);
        const DeviceLayout actual = parse_layout(result.out, "output");

        DeviceLayout expected = find_layout(name, directory);
        expected.name = real.name + " as " + expected.name;
        expected.source = actual.source;
        expected.optimal_image_types = expected.get_optimal_types();
        expected.transient_types = expected.transient_types.value_or(
            expected.get_optimal_types() |
            expected.get_types_with_flags(VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT));
        for (const auto limit : {&DeviceLimits::min_uniform_buffer_offset_alignment,
                                 &DeviceLimits::min_storage_buffer_offset_alignment})
            expected.limits.*limit = std::max(expected.limits.*limit, real.limits.*limit);
        CHECK(serialize_layout(actual) == serialize_layout(expected));
    }
}

TEST_CASE("A buffer's requirements follow the layout, with and without an object") {
    const RunResult result = RunSandbox().run_scenario("requirements");
    require_passed(result);
    CHECK(result.out == "256/7 256/7 ");
}

TEST_CASE("Non-coherent memory needs its flush and its invalidation, and coherent memory needs neither") {
    const RunSandbox sandbox;
    require_passed(sandbox.run_scenario("copy"));
    require_passed(sandbox.run_scenario("copy coherent no-flush no-invalidate"));
    require_passed(sandbox.run_scenario("share"));

    const RunResult unflushed = sandbox.run_scenario("copy no-flush");
    CHECK(unflushed.exit_code == 1);
    CHECK(contains(unflushed.errors, "wrong data"));
    REQUIRE(unflushed.list_rules("warnings") == std::vector<std::string>{"unflushed-write"});
    CHECK(unflushed.report["warnings"][0]["objects"][0] == "buffer \"upload\"");

    const RunResult stale = sandbox.run_scenario("copy no-invalidate");
    CHECK(stale.exit_code == 1);
    CHECK(contains(stale.errors, "wrong data"));
}

TEST_CASE(
    "A correct program gets its data and no warning in reused, aliased and imported non-coherent memory") {
    const std::string scenario = GENERATE("reuse", "alias", "import");
    CAPTURE(scenario);
    require_passed(RunSandbox().run_scenario(scenario));
}

TEST_CASE("Sparse binds are checked against the layout") {
    const RunSandbox sandbox;
    const RunResult valid = sandbox.run_scenario("sparse 0 0");
    require_passed(valid);
    if (valid.out.empty()) return;  // Older versions of Lavapipe lack sparseBinding.
    CHECK(valid.out == "0");
    CHECK(valid.report["calls"]["vkQueueBindSparse"] == 1);

    const RunResult lazy = sandbox.run_scenario("sparse 3 0");
    REQUIRE(lazy.list_rules() == std::vector<std::string>{"VUID-VkSparseMemoryBind-memory-01097"});
    CHECK(lazy.report["violations"][0]["objects"][0] == "buffer \"pages\"");

    const RunResult out_of_bounds = sandbox.run_scenario("sparse 0 1048576");
    CHECK(out_of_bounds.out == "-2");
    CHECK(out_of_bounds.list_rules() == std::vector<std::string>{"VUID-VkSparseMemoryBind-size-01102"});
}

TEST_CASE("A granularity violation has both resources' names, though they are set after the bind") {
    const RunSandbox sandbox;
    require_passed(sandbox.run_scenario("bind 0 65536"));

    const RunResult result = sandbox.run_scenario("bind 0 4096");
    CHECK(result.exit_code == 1);
    CHECK(result.report["process_failures"].empty());
    REQUIRE(result.list_rules() == std::vector<std::string>{"buffer-image-granularity"});
    CHECK(result.report["violations"][0]["objects"] ==
          json::array({"image \"a \"texture\"\x1b\uFFFD\"", "buffer \"vertices\"", "memory \"block\""}));

    const CommandResult text =
        sandbox.run("run --device gpu.json -- '" ASHLAR_EMULATED_PROGRAM "' bind 0 4096");
    CHECK(text.out.empty());
    CHECK(contains(text.errors, "shares a page of 65536 bytes"));
    CHECK(contains(text.errors, "image \"a \"texture\"?"));
    CHECK(text.errors.ends_with("\nFAILED\n"));
}

TEST_CASE("Binds, flushes and maps that only the layout forbids are violations") {
    const RunSandbox sandbox;
    CHECK(sandbox.run_scenario("bind 1 65536").list_rules() ==
          std::vector<std::string>{"VUID-vkBindImageMemory-memory-01047"});

    const RunResult atoms = sandbox.run_scenario("atoms");
    CHECK(atoms.exit_code == 1);
    REQUIRE(atoms.list_rules() == std::vector<std::string>{"VUID-VkMappedMemoryRange-offset-00687",
                                                           "VUID-VkMappedMemoryRange-size-01390"});
    CHECK(atoms.report["violation_count"] == 4);
    CHECK(atoms.report["violations"][0]["count"] == 3);
    CHECK(atoms.report["violations"][0]["objects"] ==
          json::array({"buffer \"uniforms\"", "memory \"block\""}));

    const RunResult map = sandbox.run_scenario("map-device-local");
    CHECK(contains(map.errors, "MemoryMapFailed"));
    CHECK(map.list_rules() == std::vector<std::string>{"VUID-vkMapMemory-memory-00682"});
}

TEST_CASE("Heap sizes, the maximum allocation size and the object limit are enforced") {
    const RunSandbox sandbox;
    // -2 is VK_ERROR_OUT_OF_DEVICE_MEMORY, and -10 VK_ERROR_TOO_MANY_OBJECTS. Type 3 is lazily allocated.
    const RunResult sizes = sandbox.run_scenario("allocate  0 20  0 13  0 12  1 21  1 20  2 3  3 20");
    require_passed(sizes);
    CHECK(sizes.out == "0 -2 0 -2 0 0 0 ");
    CHECK(sizes.report["heaps"][0]["peak_bytes"] == 32 * one_mib);
    CHECK(sizes.report["peak_non_local_bytes"] == 23 * one_mib);
    CHECK(sizes.report["peak_memory_objects"] == 5);
    CHECK(sizes.report["failures"]["heap_full"] == 1);
    CHECK(sizes.report["failures"]["allocation_too_large"] == 1);
    CHECK(sizes.report["calls"]["vkAllocateMemory"] == 7);
    CHECK(sizes.report["calls"]["vkFreeMemory"] == 5);

    const RunResult objects = sandbox.run_scenario("allocate  0 1  0 1  0 1  0 1  0 1  0 1  0 1");
    CHECK(objects.out == "0 0 0 0 0 0 -10 ");
    CHECK(objects.list_rules() ==
          std::vector<std::string>{"VUID-vkAllocateMemory-maxMemoryAllocationCount-04101"});

    const RunResult limited = sandbox.run_scenario("allocate  0 6  0 3  1 20  0 9", "--heap-limit 8MiB");
    CHECK(limited.out == "0 -2 0 -2 ");
    CHECK(limited.list_rules() == std::vector<std::string>{"VUID-vkAllocateMemory-pAllocateInfo-01713"});
}

TEST_CASE("--fail-allocation fails one call, and a program that ignores the failure is reported") {
    const RunSandbox sandbox;
    const RunResult handled = sandbox.run_scenario("allocate  0 1  0 1  0 1", "--fail-allocation 2");
    require_passed(handled);
    CHECK(handled.out == "0 -2 0 ");
    CHECK(handled.report["failures"]["injected"] == 1);

    require_passed(sandbox.run_scenario("ignore-results", "--fail-allocation 2"));
    const RunResult ignored = sandbox.run_scenario("ignore-results", "--fail-allocation 1");
    CHECK(ignored.exit_code == 1);
    REQUIRE(ignored.list_rules() == std::vector<std::string>{"invalid-handle"});
    CHECK(ignored.report["violations"][0]["objects"] == json::array({"buffer \"mesh\""}));
}

TEST_CASE("The device-local budget follows its schedule") {
    const RunResult result = RunSandbox().run_scenario("budgets", "--budget 50%@1,2MiB@2,100%@4");
    require_passed(result);
    CHECK(result.out ==
          "32768/1024/65536 16384/2048/65536 2048/3072/65536 2048/4096/65536 32768/5120/65536 ");
    CHECK(result.report["frames"] == 5);
    CHECK(result.report["heaps"][0]["over_budget_frames"] == 2);

    const CommandResult text = RunSandbox().run(
        "run --device gpu.json --budget 50%@5,20%@6 -- '" ASHLAR_EMULATED_PROGRAM "' budgets");
    CHECK(contains(text.errors, "frame 6 of --budget was not reached"));
}

TEST_CASE("Submissions end the frames of a program that enables VK_KHR_swapchain but renders offscreen") {
    const RunResult result = RunSandbox().run_scenario("offscreen");
    require_passed(result);
    CHECK(result.report["frames"] == 3);
}

TEST_CASE("Leaks are reported without failing the run, and the report outlasts a crash") {
    const bool crashes = GENERATE(false, true);
    // Lavapipe's objects leak too.
    const RunResult result = RunSandbox().run_with_report(
        "--device gpu.json", std::format("env ASAN_OPTIONS=detect_leaks=0 '{}' leak {}",
                                         ASHLAR_EMULATED_PROGRAM, crashes ? "crash" : ""));
    CHECK(result.exit_code == (crashes ? 1 : 0));
    CHECK(result.report["leaked_bytes"] == one_mib);
    CHECK(result.report["leaked_buffers"] == 1);
    if (crashes)
        CHECK(contains(result.report["process_failures"].at(0), "ended on signal 9"));
    else
        CHECK(result.report["leaks"].at(1)["objects"] == json::array({"buffer \"forgotten\""}));
}

TEST_CASE("Counts are exact over threads, a fork and several processes") {
    const RunSandbox sandbox;
    const RunResult threads = sandbox.run_scenario("threads");
    require_passed(threads);
    CHECK(threads.report["device_allocations"] == 800);

    const RunResult forked = sandbox.run_scenario("fork");
    require_passed(forked);
    CHECK(forked.report["calls"]["vkFreeMemory"] == 1);

    const RunResult processes = sandbox.run_with_report(
        "--device gpu.json",
        R"(sh -c '"$0" allocate 0 3 && "$0" allocate 0 2' ')" ASHLAR_EMULATED_PROGRAM "'");
    require_passed(processes);
    CHECK(processes.report["processes"] == 2);
    CHECK(processes.report["device_allocations"] == 2);
    CHECK(processes.report["heaps"][0]["peak_bytes"] == 3 * one_mib);
}

TEST_CASE("record sees the emulated device, inside or outside run") {
    const RunSandbox sandbox;
    const std::string run = "run --device gpu.json -- ", record = "record -o a.trace -- ";
    const std::string command = "'" ASHLAR_COMMAND "' ";
    const std::string prefix = GENERATE(true, false) ? run + command + record : record + command + run;
    const CommandResult result = sandbox.run(prefix + "'" ASHLAR_EMULATED_PROGRAM "' bind 0 65536");
    CAPTURE(prefix, result.errors, sandbox.read("a.trace"));
    REQUIRE(result.exit_code == 0);
    CHECK(contains(sandbox.read("a.trace"), " as Test GPU\n"));
    // In Lavapipe's host-visible memory, this transfer buffer would be `upload`.
    CHECK_FALSE(contains(sandbox.read("a.trace"), "upload"));
    CHECK(contains(result.errors, "a.trace: 2 allocations"));
}

TEST_CASE("run rejects bad arguments and a layout that the driver can't back") {
    const RunSandbox sandbox;
    std::string rdma_layout = test_layout;
    sandbox.write("rdma.json",
                  rdma_layout.replace(rdma_layout.find("LAZILY_ALLOCATED"), 16, "RDMA_CAPABLE_NV"));
    const std::pair<const char*, const char*> cases[]{
        {"--device rdma.json -- '" ASHLAR_EMULATED_PROGRAM "' copy",
         "can't emulate Test GPU: memory type 3 needs a real type that is device-local, RDMA"},
        {"--device gpu.json", "a program is required"},
        {"--device gpu.json -- ./missing", "./missing: can't be run"},
        {"--device gpu.json -- true", "true created no Vulkan device"},
        {"--device missing -- touch started", "neither a file nor a bundled layout"},
        {"--device gpu.json -o gpu.json -- touch started", "is also an input"},
        {"--device gpu.json -o missing/report -- touch started", "can't be written"},
        {"--heap-limit 0 -- touch started", "--heap-limit: '0' is not a size"},
        {"--fail-allocation 0 -- touch started", "not a whole number from 1"},
        {"--budget 101% -- touch started", "--budget: '101%' is not"},
        {"--budget 50%@ -- touch started", "--budget: '50%@' is not"},
        {"--budget 1GB -- touch started", "--budget: '1GB' is not"},
        {"--budget 50%@9,20%@9 -- touch started", "must start after frame 9"}};
    for (const auto& [arguments, expected_message] : cases) {
        const CommandResult result = sandbox.run(std::string("run ") + arguments);
        CAPTURE(arguments, result.errors);
        CHECK(result.exit_code == 2);
        CHECK(contains(result.errors, expected_message));
        CHECK_FALSE(exists(sandbox.directory / "started"));
    }
}

TEST_CASE("Residency keeps resources' contents through real copies under a discrete layout") {
    const RunSandbox sandbox;
    // About 128 MiB of assets, of which each frame uses about 38 MiB.
    REQUIRE(sandbox.run("generate sliding-64 -o a.trace").exit_code == 0);
    const auto replay_trace = [&](const std::string& run_options, const std::string& replay_options) {
        const RunResult result = sandbox.run_with_report("--device nvidia-gtx-1660-small-bar " + run_options,
                                                         "'" ASHLAR_COMMAND
                                                         "' replay a.trace --device vulkan:lavapipe --verify "
                                                         "--validate --max-events 30000 --format json " +
                                                             replay_options);
        require_passed(result);
        return std::pair(json::parse(result.out), result.report);
    };

    SECTION("in a small heap") {
        const json managed = replay_trace("--heap-limit 64MiB", "--residency").first;
        CHECK(managed["demoted_bytes"] > 32 * one_mib);
        CHECK(managed["promoted_bytes"] > 32 * one_mib);
        CHECK(managed["verified_bytes"] >= managed["peak_live_bytes"]);
        CHECK(managed["corrupt"] == 0);
        CHECK(managed["device_local_use_ratio"] > 0.9);
        CHECK(replay_trace("--heap-limit 64MiB", "").first["device_local_use_ratio"] < 0.9);
    }
    SECTION("when the budget drops") {
        const auto count_over_budget_frames = [&](const std::string& replay_options) {
            return replay_trace("--budget 64MiB@300", replay_options)
                .second["heaps"][0]["over_budget_frames"]
                .get<int>();
        };
        CHECK(count_over_budget_frames("--residency") < 30);
        CHECK(count_over_budget_frames("") > 200);
    }
}

TEST_CASE("The example's picture is the same under a layout with non-coherent memory") {
    const RunSandbox sandbox;
    REQUIRE(sandbox.run("expected.png", ASHLAR_EXAMPLE).exit_code == 0);
    const RunResult result =
        sandbox.run_with_report("--device arm-mali-g68", "'" ASHLAR_EXAMPLE "' --validate actual.png");
    require_passed(result);
    CHECK(result.report["calls"]["vkInvalidateMappedMemoryRanges"] > 0);
    CHECK((sandbox.read("actual.png") == sandbox.read("expected.png")));
}

}  // namespace ashlar::tools
