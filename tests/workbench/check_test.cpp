// `ashlar check`.
#include "workbench/helpers.hpp"

namespace ashlar::tools {

TEST_CASE("check exits with 1 and names the metrics that grew by more than the tolerance") {
    const Sandbox sandbox;
    const auto check_size = [&](std::uint64_t size, const std::string& options = "") {
        sandbox.write("a.trace", make_churn_trace(10, size));
        return sandbox.run("check a.trace --baseline base.json " + options);
    };
    REQUIRE(check_size(100000, "--update").exit_code == 0);
    const std::string baseline = sandbox.read("base.json");
    CHECK(nlohmann::json::parse(baseline).at("peak_live_bytes") == 1'000'000);

    CHECK(check_size(100000, "--tolerance 0%").exit_code == 0);
    CHECK(check_size(50000).exit_code == 0);
    CHECK(check_size(102000).exit_code == 0);
    const CommandResult grown = check_size(102001);
    CHECK(grown.exit_code == 1);
    CHECK(contains(grown.out, "FAILED: peak live grew by more than 2%"));
    CHECK(check_size(102001, "--tolerance 2.5%").exit_code == 0);
    CHECK(contains(check_size(2'000'000'000, "--tolerance 1000000000%").out,
                   "spilled allocations, peak spilled grew"));
    CHECK(sandbox.read("base.json") == baseline);
}

TEST_CASE("check rejects bad input, and overwrites only a baseline") {
    const Sandbox sandbox;
    const std::string trace = make_churn_trace(2, 64);
    sandbox.write("a.trace", trace);
    sandbox.write("idle.trace", "n\n");
    sandbox.write("conflict.json", "<<<<<<< HEAD\n{\"ashlar_baseline\": 1,\n");
    sandbox.write("deep.json", std::string(60000, '['));
    check_rejected(sandbox, "check a.trace --baseline conflict.json", "conflict.json: not valid");
    check_rejected(sandbox, "check a.trace --baseline deep.json", "nested deeper");
    run_for_output(sandbox, "check a.trace --baseline conflict.json --update");

    check_rejected(sandbox, "check a.trace --baseline missing.json", "--update creates it");
    check_rejected(sandbox, "check a.trace --baseline a.trace --update", "is not a baseline");
    check_rejected(sandbox, "check idle.trace --baseline conflict.json", "has no allocation");
    check_rejected(sandbox, "check a.trace --baseline conflict.json --algorithm buddy", "is for tlsf on");
    check_rejected(sandbox, "check a.trace --baseline conflict.json --set footprint=balanced,minimal",
                   "one value");
    for (const std::string tolerance : {"2", "-1%", "nan%", "%"})
        check_rejected(sandbox, "check a.trace --baseline conflict.json --tolerance=" + tolerance,
                       "is not a percentage");
    CHECK(sandbox.read("a.trace") == trace);
}

TEST_CASE("check accepts the parameters of its baseline in any order") {
    const Sandbox sandbox;
    sandbox.write("a.trace", make_churn_trace(2, 64));
    run_for_output(sandbox,
                   "check a.trace --baseline a.json --set search=lowest --set heap_limit=1G --update");
    run_for_output(sandbox, "check a.trace --baseline a.json --set heap_limit=1GiB --set search=lowest");
}

TEST_CASE("A trace whose allocations all fail fails the check, and gives no baseline") {
    const Sandbox sandbox;
    sandbox.write("a.trace", make_churn_trace(2, 64));
    run_for_output(sandbox, "check a.trace --baseline a.json --update");
    sandbox.write("a.trace", make_churn_trace(2, std::uint64_t{1} << 46));
    check_rejected(sandbox, "check a.trace --baseline a.json --update", "every allocation failed");
    CHECK(sandbox.run("check a.trace --baseline a.json").exit_code == 1);
}

}  // namespace ashlar::tools
