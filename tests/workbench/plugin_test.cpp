// Plug-ins and `ashlar check-algorithm`. .ci/tutorial.sh builds one against the installed package.
#include "algorithms/algorithms.hpp"
#include "workbench/helpers.hpp"

namespace ashlar::tools {
namespace {

CommandResult run_with_fault(const std::string& fault, const std::string& arguments) {
    const Sandbox sandbox;
    sandbox.write("a.trace", make_churn_trace(20, 100000));
    return sandbox.run(
        std::format("FAULT={} '{}' {} --plugin '{}'", fault, ASHLAR_COMMAND, arguments, ASHLAR_FAULTY_PLUGIN),
        "env");
}

}  // namespace

TEST_CASE("compare, replay and check-algorithm run a correct plug-in") {
    const auto comparison = nlohmann::json::parse(
        run_with_fault("none", "compare a.trace --algorithms tlsf --repeats 1 --format json").out);
    CHECK(comparison.at("allocators") == nlohmann::json{"tlsf", "faulty"});
    for (const auto& result : comparison.at("traces").at(0).at("results"))
        CHECK(result.at("smallest_span_bytes") == 2'000'000);

    const CommandResult replay =
        run_with_fault("none", "replay a.trace --device swiftshader --verify --defragment");
    CHECK(replay.exit_code == 0);
    CHECK(contains(replay.out, "with faulty"));
    CHECK(run_with_fault("none", "check-algorithm --seeds 1").exit_code == 0);
}

TEST_CASE("A defect of a plug-in ends compare and replay with a message that names the plug-in") {
    const std::string command =
        GENERATE("compare a.trace --algorithms tlsf", "replay a.trace --device swiftshader");
    const std::pair<const char*, const char*> cases[] = {
        {"version", "was built for Ashlar 0.0, but this is 0."},
        {"invalid-name", "its name must be"},
        {"overlap", "which overlaps the live range [0, "},
        {"crash", "crashed with SIGSEGV"},
        {"exception", "allocate threw an exception: two holes"},
        {"integer-exception", "threw an exception that is not a std::exception"},
        {"constructor-exception", "the constructor threw an exception: no index"},
        {"peer-exception", "no pool"},
        {"peer-failure", "host memory"},
        {"stale", "which was erased or never inserted"},
    };
    for (const auto& [fault, cause] : cases) {
        const CommandResult result = run_with_fault(fault, command);
        CAPTURE(command, fault, result.errors);
        CHECK(result.exit_code == 2);
        CHECK(contains(result.errors, ASHLAR_FAULTY_PLUGIN));
        CHECK(contains(result.errors, cause));
    }
}

TEST_CASE(
    "compare rejects a peer whose allocations overlap, a duplicate name, and a file that is no plug-in") {
    CHECK(contains(run_with_fault("peer-overlap", "compare a.trace --algorithms tlsf").errors,
                   "faulty.so): the allocation [0, 100000) overlaps the live allocation [0, 100000)"));
    CHECK(contains(run_with_fault("duplicate-name", "compare a.trace").errors,
                   "another allocator has that name"));
    const Sandbox sandbox;
    sandbox.write("text.so", "text");
    check_rejected(sandbox, "compare frames --plugin text.so", "plug-in text.so: can't be loaded");
    check_rejected(sandbox, "check-algorithm missing.so", "plug-in missing.so: can't be loaded");
    check_rejected(sandbox, "check-algorithm pytorch", "is a whole allocator");
}

TEST_CASE(
    "check-algorithm finds no violation, such as a host allocation in free, in a registered algorithm") {
    const Sandbox sandbox;
    for (const Algorithm& algorithm : get_algorithms())
        CHECK(contains(run_for_output(sandbox, std::string("check-algorithm --seeds 1 ") + algorithm.name),
                       "of 4 random sequences"));
}

TEST_CASE("check-algorithm shrinks a failing sequence") {
    const CommandResult overlap = run_with_fault("overlap", "check-algorithm --seeds 1");
    CHECK(overlap.exit_code == 1);
    CHECK(contains(
        overlap.out,
        "has 3 calls:\n\n  s0 = add_span(size 2)\n  r0 = allocate(size 1, alignment 1)\n"
        "  r1 = allocate(size 1, alignment 1)\n\nallocate returned [0, 1) in span 0, which overlaps"));

    const std::pair<const char*, const char*> cases[] = {{"crash", "the algorithm "},
                                                         {"timeout", "a call did not return"},
                                                         {"blocked", "a call was blocked"},
                                                         {"exit", "exited with status 0"},
                                                         {"bounds", "has 2 calls"}};
    for (const auto& [fault, expected] : cases) {
        const CommandResult result = run_with_fault(fault, "check-algorithm --seeds 1");
        CAPTURE(result.out);
        CHECK(result.exit_code == 1);
        CHECK(contains(result.out, expected));
        CHECK(std::ranges::count(result.out, '\n') <= 10);
    }
}

TEST_CASE("replay verifies the resources of a peer, within --max-objects") {
    const Sandbox sandbox;
#ifdef ASHLAR_HAS_REAL_VMA
    const std::string peer = GENERATE("pytorch", "vma");
#else
    const std::string peer = "pytorch";
#endif
    sandbox.write("a.trace", make_churn_trace(8, 300000) +
                                 "a 8 image 70000 16 gpu\na 9 linear-image 5000 16 upload\nf 8\nf 1\n");
    const std::string command = "replay a.trace --device amd-rx-6650-xt-windows --verify --algorithm " + peer;
    const auto report = run_for_json(sandbox, command);
    CHECK(report.at("algorithm") == peer);
    CHECK(report.at("peak_live_bytes") == 8 * 300000 + 75000);
    CHECK(report.at("verified_bytes") >= 12 * 300000 + 75000);

    const auto limited = nlohmann::json::parse(sandbox.run(command + " --max-objects 3 --format json").out);
    CHECK(limited.at("peak_memory_objects") == 1);
    CHECK(limited.at("failed") > 0);
    CHECK(limited.at("validation_errors") == 0);
    check_rejected(sandbox, command + " --defragment", "is not Ashlar");
}

TEST_CASE("A command that runs one allocator rejects a plug-in beside another algorithm") {
    for (const std::string command : {"check-algorithm", "replay a.trace --device swiftshader --algorithm",
                                      "check a.trace --baseline a.json --update --algorithm"}) {
        const CommandResult result = run_with_fault("overlap", command + " tlsf");
        CHECK(result.exit_code == 2);
        CHECK(contains(result.errors, "would not run, because the algorithm 'tlsf' is selected too"));
    }
    CHECK(run_with_fault("none", "replay a.trace --device swiftshader --algorithm faulty").exit_code == 0);
}

}  // namespace ashlar::tools
