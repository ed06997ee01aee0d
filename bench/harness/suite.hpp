// A case is a workload that each adapter runs once per round, for several rounds.
#pragma once

#include "device/device.hpp"
#include "trace/trace.hpp"

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace ashlar::bench {

using namespace tools;
using trace::Event;
using trace::Kind;
using trace::Op;
using trace::Trace;

/// Measured values by name. A name ends in its unit.
using Metrics = std::map<std::string, double>;
/// One round of one adapter. It owns the state that persists between rounds.
using Round = std::function<Metrics()>;

struct Entry {
    std::string adapter_name;
    /// Called only if the case runs, and never timed.
    std::function<Round()> prepare;
};

struct Case {
    std::string name;
    int rounds = 1;
    std::vector<Entry> entries;
};

struct Settings {
    bool quick = false;
    /// Adds an instruction-count variant of each single-threaded timed case.
    bool instructions = false;
    std::uint64_t seed = 1;
    std::filesystem::path traces;
    /// More traces for the end-to-end cases.
    std::vector<std::string> trace_files;
    /// A directory of files in MiniMalloc's format, or empty.
    std::filesystem::path aliasing_problems;
    std::string device;
    /// If not empty, the only adapter that runs.
    std::string adapter_name;
};

/// The cases, and the inputs that they share.
class Suite {
public:
    explicit Suite(Settings initial_settings) : settings(std::move(initial_settings)) {}

    /// Registers `entry` for the case `name`. With `Settings::quick`, `rounds` is divided by 3.
    void add(const std::string& name, int rounds, Entry entry);
    const std::vector<Case>& get_cases() const { return cases_; }

    /// The trace files in `subdirectory` of `settings.traces`, as relative paths without the extension.
    std::vector<std::string> list_recorded_traces(const std::filesystem::path& subdirectory = {}) const;
    /// One of `settings.trace_files`, a recorded trace or a generated workload.
    const trace::Trace& get_trace(const std::string& name);
    /// The machine's own Vulkan device, opened on first use.
    const Device& get_real_device();
    bool has_opened_device() const { return device_ != nullptr; }

    const Settings settings;

private:
    std::vector<Case> cases_;
    std::map<std::string, trace::Trace> traces_;
    std::unique_ptr<Device> device_;
};

/// Registers the cases of one adapter.
struct CaseRegistrar {
    Suite& suite;
    std::string adapter_name;

    /// A case whose rounds share nothing.
    void add(const std::string& name, int rounds, Round round) const {
        suite.add(name, rounds, {adapter_name, [round = std::move(round)] { return round; }});
    }

    /// A case whose rounds all get the one `State` that `make` returns by shared pointer.
    template <class Make, class Measure>
    void add(const std::string& name, int rounds, const Make& make, const Measure& measure) const {
        suite.add(name, rounds, {adapter_name, [=] {
                                     return Round([measure, state = make()] { return measure(*state); });
                                 }});
    }
};

}  // namespace ashlar::bench
