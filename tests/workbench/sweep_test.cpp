// Sweeps, their statistics, and the outputs for a paper.
#include "adapters/parameters.hpp"
#include "compare/ranking.hpp"
#include "report/plot_axis.hpp"
#include "support/confidence_interval.hpp"
#include "workbench/helpers.hpp"

namespace ashlar::tools {

TEST_CASE("The confidence interval uses Student's t quantile") {
    // From published tables of t(0.975).
    const auto [count, quantile] = GENERATE(
        table<std::size_t, double>({{2, 12.706}, {3, 4.303}, {6, 2.571}, {11, 2.228}, {121, 1.980}}));
    std::vector<double> samples(count);
    samples[0] = static_cast<double>(count);  // The standard error is then 1.
    CHECK(std::abs(compute_confidence_half_width(samples) - quantile) < 0.0005);
}

TEST_CASE("A sweep runs the product of parameters and devices, and its CSV has a column for each parameter") {
    const Sandbox sandbox;
    sandbox.write("a.trace", make_churn_trace(40, 1 << 20));
    const std::string command =
        "compare a.trace --repeats 0 --algorithms tlsf,pytorch --set footprint=balanced,minimal "
        "--set heap_limit=16M,16MiB,1G --device swiftshader,nvidia-gtx-1660-small-bar";
    const auto report = run_for_json(sandbox, command);
    CHECK(report == run_for_json(sandbox, command + " --jobs 1"));
    CHECK(report.at("parameters").at("heap_limit") == nlohmann::json{"16MiB", "1GiB"});
    REQUIRE(report.at("traces").size() == 2);
    CHECK(report.at("traces").at(1).at("device") == "NVIDIA GeForce GTX 1660");
    std::map<std::string, nlohmann::json> results;
    for (const auto& result : report.at("traces").at(1).at("results"))
        results[result.at("algorithm")] = result;
    CHECK(results.size() == 5);
    CHECK(results.at("tlsf@footprint=balanced,heap_limit=16MiB").at("spills") > 0);
    const auto& balanced = results.at("tlsf@footprint=balanced,heap_limit=1GiB");
    CHECK(balanced.at("spills") == 0);
    CHECK(balanced.at("device_allocations") <
          results.at("tlsf@footprint=minimal,heap_limit=1GiB").at("device_allocations"));

    const std::string csv = run_for_output(sandbox, command + " --format csv");
    CHECK(csv.starts_with("trace,device,algorithm,rank,allocator,footprint,heap_limit,seeds,failed,"));
    CHECK(contains(csv, R"(,"tlsf",minimal,1GiB,1,0,)"));
    CHECK(contains(csv, R"(,"pytorch",,,1,0,)"));
}

TEST_CASE(
    "A workload's metrics are the means over the seeds of `ashlar generate`, with confidence intervals") {
    const Sandbox sandbox;
    const std::string options = " --algorithms tlsf --repeats 0";
    std::vector<double> samples;
    for (const int seed : {1, 2, 3}) {
        run_for_output(sandbox, std::format("generate sliding-64 --seed {} -o a.trace", seed));
        samples.push_back(
            run_for_json(sandbox, "compare a.trace" + options).at("ranking").at(0).at("committed_per_live"));
    }
    const auto report = run_for_json(sandbox, "compare sliding-64 --seeds 3" + options);
    const auto& result = report.at("traces").at(0).at("results").at(0);
    CHECK(result.at("by_seed").at(2).at("committed_per_live") == samples[2]);
    for (const auto& row : {result, report.at("ranking").at(0)}) {
        CHECK(row.at("committed_per_live") == compute_mean(samples));
        CHECK(std::abs(row.at("committed_per_live_ci95").get<double>() -
                       compute_confidence_half_width(samples)) < 1e-6);
    }
}

TEST_CASE("The JSON records the version and the SHA-256 of each input") {
    const Sandbox sandbox;
    sandbox.write("a.trace", make_churn_trace(2, 64));
    const auto report =
        run_for_json(sandbox, "compare a.trace --repeats 0 --algorithms tlsf --device swiftshader");
    CHECK("ashlar " + report.at("version").get<std::string>() + '\n' == run_for_output(sandbox, "--version"));
    run_for_output(sandbox, "devices --device swiftshader --export device.json");
    CHECK(report.at("inputs").at(0).at("sha256") ==
          sandbox.run("device.json", "sha256sum").out.substr(0, 64));
    CHECK(report.at("inputs").at(1).at("sha256") == sandbox.run("a.trace", "sha256sum").out.substr(0, 64));
}

TEST_CASE("The ranking marks the Pareto front, and --sort time orders it by driver time") {
    const Sandbox sandbox;
    sandbox.write("a.trace", make_churn_trace(200, 70000));
    const std::string command = "compare a.trace --repeats 0 --algorithms tlsf,buddy-plain,dedicated";
    std::map<std::string, bool> is_optimal;
    const auto report = run_for_json(sandbox, command);
    for (const auto& row : report.at("ranking")) is_optimal[row.at("algorithm")] = row.at("pareto_optimal");
    CHECK(is_optimal ==
          std::map<std::string, bool>{{"tlsf", true}, {"buddy-plain", false}, {"dedicated", true}});

    const auto is_dedicated_first = [&](const std::string& order) {
        sandbox.write("large.trace", make_churn_trace(2, 30 << 20));
        const std::string text = run_for_output(
            sandbox, "compare large.trace --repeats 0 --algorithms tlsf,dedicated --sort " + order);
        return text.rfind("dedicated") < text.rfind("tlsf");
    };
    CHECK(is_dedicated_first("time"));
    CHECK_FALSE(is_dedicated_first("memory"));
}

TEST_CASE("--real-time adds the frame times on the real driver") {
    const Sandbox sandbox;
    sandbox.write("a.trace", make_churn_trace(20, 4096) +
                                 "a 20 image 70000 16 target\na 21 image 281474976710656 16 gpu\nn\n");
    const auto report = run_for_json(sandbox, "compare a.trace --real-time --repeats 1");
    for (const auto& result : report.at("traces").at(0).at("results")) {
        CHECK(result.at("real_failed") == 1);
        CHECK(result.at("real_slow_frames") <= 2);
        CHECK(result.at("real_worst_frame_ms") < result.at("real_total_ms"));
    }
}

TEST_CASE("A trace's name is escaped in the SVG and the LaTeX table") {
    const Sandbox sandbox;
    sandbox.write("a_<&>$%\\{\x1b\xFF.trace", make_churn_trace(2, 64));
    const std::string latex =
        run_for_output(sandbox, "compare ./a_* --algorithms tlsf,pytorch --format latex --plot a.svg");
    CHECK(contains(latex, R"(\textit{a\_\textless{}\&\textgreater{}\$\%\textbackslash{}\{?)"
                          "\xEF\xBF\xBD}"));
    const CommandResult title = sandbox.run(
        R"(-c 'import xml.etree.ElementTree as E; print(ascii(E.parse("a.svg").getroot()[0].text))')",
        "python3");
    CHECK(contains(title.out, R"(a_<&>$%\\{?\ufffd)"));
}

TEST_CASE("A name forms no LaTeX ligature, and loses the characters that XML or LaTeX reject") {
    const Sandbox sandbox;
    sandbox.write("a---`'\"\u0085\uFFFE\u00E9.trace", make_churn_trace(2, 64));
    const std::string latex =
        run_for_output(sandbox, "compare ./a-* --algorithms tlsf --format latex --plot a.svg");
    CHECK(contains(latex, R"({a-{}-{}-\textasciigrave{}\textquotesingle{}\texttt{\char34}??)"
                          "\u00E9}"));
    CHECK(contains(sandbox.read("a.svg"), "a---`'\"??\u00E9</title>"));
}

TEST_CASE("A run that fails only on the real driver has no rank, and is not Pareto-optimal") {
    compare::Comparison comparison{.has_real_time = true};
    std::vector<compare::Entry>& entries = comparison.traces.emplace_back().entries;
    for (const double failed_count : {3, 0}) {
        compare::Entry& entry = entries.emplace_back();
        entry.algorithm = failed_count != 0 ? "failing" : "complete";
        entry.memory.mean.live = entry.memory.mean.committed = 1;
        entry.real_time_repeats.push_back({{.total_ms = 10 - failed_count}, failed_count});
    }
    compare::rank_entries(entries);
    CHECK_FALSE(entries.at(1).rank);
    const std::vector<compare::RankingEntry> ranking = compute_ranking(comparison);
    CHECK((ranking.at(0).algorithm == "complete" && ranking.at(0).is_pareto_optimal));
    CHECK((ranking.at(1).failed == 3 && !ranking.at(1).rank && !ranking.at(1).is_pareto_optimal));
}

TEST_CASE("A plot axis has 2 to 10 ticks, and contains its values") {
    for (const double min_value : {0.003, 1.0, 2.9, 7e6}) {
        for (const double factor : {1.0, 1.001, 1.7, 8.0, 8.1, 290.0, 1e6}) {
            const report::PlotAxis axis(min_value, min_value * factor);
            CAPTURE(min_value, factor);
            CHECK((axis.list_ticks().size() >= 2 && axis.list_ticks().size() <= 10));
            CHECK((axis.compute_fraction(min_value) > 0 && axis.compute_fraction(min_value * factor) < 1));
        }
    }
}

TEST_CASE("A bad sweep is rejected with its cause") {
    const Sandbox sandbox;
    sandbox.write("a.trace", make_churn_trace(2, 64));
    const std::pair<std::string, std::string> cases[] = {
        {"a.trace --set block=1", "unknown parameter 'block': choose from max_block_size"},
        {"a.trace --set footprint", "is not of the form"},
        {"a.trace --set footprint=minimal,", "footprint: '' is not one of balanced, minimal"},
        {"a.trace --set max_memory_objects=4294967296", "is not a whole number from 1"},
        {"a.trace --set footprint=minimal --algorithms pytorch", "none of the selected allocators"},
        {"a.trace --seeds 2", "a trace file has no seed"},
        {"assets-20 --seeds 60000", "exceeds 100000 runs"},
        {"a.trace --plot a.trace", "must end in .svg"},
        {"a.trace --plot a.svg --html ./a.svg", "differ from --html"},
        {"a.trace --plot nowhere/a.svg", "can't be written"},
        {"a.trace --real-time --device swiftshader", "must be one real device"},
        {"a.trace --real-time --repeats 0", "must be at least 1"},
    };
    for (const auto& [arguments, cause] : cases) check_rejected(sandbox, "compare " + arguments, cause);
}

TEST_CASE("The docs define every parameter") {
    std::ostringstream docs;
    docs << std::ifstream(ASHLAR_SOURCE_DIR "/docs/sweeps.md").rdbuf();
    for (const std::string_view key : list_parameter_keys())
        CHECK(contains(docs.str(), std::format("`{}`", key)));
}

}  // namespace ashlar::tools
