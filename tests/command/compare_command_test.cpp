// `ashlar compare`, end to end. .ci/report.sh tests the page in a browser.
#include "adapters/registry.hpp"
#include "sandbox.hpp"
#include "support/catch.hpp"
#include "support/units.hpp"

#include <nlohmann/json.hpp>

namespace ashlar::tools {
namespace {

std::string make_equal_buffers_trace(int count, int size) {
    std::string text;
    for (int id = 0; id < count; ++id)
        text += "a " + std::to_string(id) + " buffer " + std::to_string(size) + " 4 gpu\n";
    return text + "n\n";
}

nlohmann::json run_compare_json(const Sandbox& sandbox, const std::string& arguments) {
    const CommandResult result = sandbox.run("compare --repeats 0 --format json " + arguments);
    CAPTURE(result.errors);
    REQUIRE(result.exit_code == 0);
    return nlohmann::json::parse(result.out);
}

}  // namespace

TEST_CASE("compare shows one memory object for each resource hitting the limit of 4,096") {
    const Sandbox sandbox;
    sandbox.write("a.trace", make_equal_buffers_trace(4100, 64) + "f 4099\n");
    const auto report = run_compare_json(sandbox, "--algorithms dedicated,tlsf a.trace");
    const auto& results = report.at("traces").at(0).at("results");
    CHECK(results.at(0).at("algorithm") == "tlsf");
    CHECK(results.at(0).at("rank") == 1);
    CHECK(results.at(0).at("failed") == 0);
    CHECK(results.at(1).at("peak_memory_objects") == 4096);
    CHECK(results.at(1).at("failures").at("the device's limit on memory objects is reached") == 4);
    CHECK(report.at("ranking").at(1).at("rank").is_null());
}

TEST_CASE("compare gives the same metrics each time, and its text names every allocator") {
    const Sandbox sandbox;
    sandbox.write("a.trace", make_equal_buffers_trace(50, 300000) + "f 3\nf 20\na 3 image 70000 16 gpu\nn\n");
    CHECK(run_compare_json(sandbox, "a.trace") == run_compare_json(sandbox, "a.trace --html a.html"));
    CHECK(sandbox.read("a.html").ends_with("</html>\n"));
    const std::string text = sandbox.run("compare a.trace").out;
    for (const AllocatorConfiguration& allocator : list_builtin_allocators())
        CHECK(contains(text, allocator.name));
    for (const char* part : {"p99.9", "spread", "Ranking"}) CHECK(contains(text, part));
}

TEST_CASE("compare runs each block size, and uses the layout of --device") {
    const Sandbox sandbox;
    sandbox.write("a.trace", make_equal_buffers_trace(400, 100000));
    const auto report = run_compare_json(sandbox, "a.trace --block-size 256K,64MiB");
    std::map<std::string, double> driver_ms;
    for (const auto& row : report.at("ranking")) driver_ms[row.at("algorithm")] = row.at("driver_ms");
    for (const std::string name : report.at("allocators")) {
        if (name == "dedicated" || name == "pytorch") continue;  // They have no block size.
        CHECK(driver_ms.at(name + "@256KiB") > 2 * driver_ms.at(name + "@64MiB"));
    }

    sandbox.write("big.trace", "a 0 buffer 8589934592 4 gpu\nf 0\n");
    const auto large = run_compare_json(sandbox, "big.trace");
    for (const auto& row : large.at("ranking")) CHECK(row.at("failed") == 0);
    const auto small = run_compare_json(sandbox, "big.trace --device raspberry-pi-v3dv --html a.html");
    for (const auto& row : small.at("ranking")) CHECK((row.at("failed") == 1 && row.at("rank").is_null()));
}

TEST_CASE("A trace's name is escaped in every format") {
    const Sandbox sandbox;
    sandbox.write("=a,\"b\"<!--<script>\x1b\xFF.trace", make_equal_buffers_trace(1, 64));
    const std::string arguments = "./=* --algorithms tlsf --html a.html";
    CHECK(run_compare_json(sandbox, arguments).at("traces").at(0).at("trace") ==
          "=a,\"b\"<!--<script>\x1b\xEF\xBF\xBD");
    CHECK(contains(sandbox.read("a.html"), R"(=a,\"b\"\u003c!--\u003cscript>)"));
    CHECK(contains(sandbox.run("compare " + arguments).out, "<script>?"));

    const std::string csv = sandbox.run("compare --format csv " + arguments).out;
    const std::string row = csv.substr(csv.find('\n') + 1);
    CHECK(row.starts_with("\"'=a,\"\"b\"\"<!--"));
    CHECK(std::ranges::count(csv, ',') == 2 * std::ranges::count(row, ',') - 1);
}

TEST_CASE("A comparison that fails names the cause, and leaves the report and the traces as they were") {
    const Sandbox sandbox;
    sandbox.write("good.trace", make_equal_buffers_trace(1, 64));
    sandbox.write("bad.trace", "n\nf 7\n");
    sandbox.write("idle.trace", "n\n");
    sandbox.write("a.html", "old");
    const std::pair<std::string, const char*> cases[] = {
        {"--html a.html", "name a trace"},
        {"--html a.html good.trace bad.trace", "bad.trace:2"},
        {"--html a.html idle.trace", "idle: has no allocation"},
        {"--html a.html good.trace --algorithms tlsf,slab", "unknown algorithm 'slab': choose from tlsf"},
        {"--html a.html good.trace --block-size 64MB", "'64MB' is not a size"},
        {"--html a.html good.trace --block-size 64", "'64' is not a size from 64KiB"},
        {"--html a.html good.trace --device good.trace", "good.trace: not valid UTF-8 JSON"},
        {"--html a.html good.trace >/dev/full", "standard output can't be written"},
        {"--html nowhere/a.html good.trace", "nowhere/a.html: can't be written"},
        {"--html ./good.trace good.trace", "is also an input"},
        {"--html . good.trace", ".: can't be written: Is a directory"},
        {"--html good.trace mpv-vulkan", "good.trace: is named like an input"},
    };
    for (const auto& [arguments, cause] : cases) {
        const CommandResult result = sandbox.run("compare " + arguments);
        CAPTURE(arguments, result.errors);
        CHECK(result.exit_code == 2);
        CHECK(contains(result.errors, cause));
        CHECK(result.out.empty());
    }
    CHECK(sandbox.read("a.html") == "old");
    CHECK(sandbox.read("good.trace") == make_equal_buffers_trace(1, 64));
}

TEST_CASE("A trace that is named twice counts once") {
    const Sandbox sandbox;
    sandbox.write("a.trace", make_equal_buffers_trace(1, 64));
    CHECK(run_compare_json(sandbox, "a.trace ./a.trace") == run_compare_json(sandbox, "a.trace"));
}

TEST_CASE("The report is written even if standard output is a closed pipe") {
    const Sandbox sandbox;
    sandbox.write("a.trace", make_equal_buffers_trace(1, 64));
    // Standard output becomes a pipe whose only reader is closed.
    sandbox.write("run.sh", "mkfifo pipe && exec 3<>pipe >pipe 3<&- && exec '" ASHLAR_COMMAND "' \"$@\"");
    CHECK(sandbox.run("run.sh compare a.trace --repeats 0 --html a.html", "sh").exit_code == 0);
    CHECK(sandbox.read("a.html").ends_with("</html>\n"));
}

TEST_CASE("Sizes are read with binary units, and without overflow") {
    CHECK(parse_bytes("4096") == 4096U);
    CHECK(parse_bytes("3 GiB") == 3221225472U);
    for (const char* bad : {"", "M", "-1", "1.5M", "1MB", "17179869184G"}) CHECK_FALSE(parse_bytes(bad));
}

}  // namespace ashlar::tools
