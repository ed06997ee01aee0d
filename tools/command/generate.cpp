#include "command/generate.hpp"

#include "command/output_file.hpp"
#include "trace/workloads.hpp"
#include "trace/writer.hpp"

#include <format>

namespace ashlar::tools::command {

ExitCode run_generate(const GenerateArguments& arguments) {
    const trace::Trace workload = trace::generate(arguments.workload, arguments.seed);
    write_output(arguments.output, [&](std::ostream& out) {
        trace::Writer writer(out, trace::get_required_version(workload));
        writer.comment(std::format("ashlar generate {} --seed {}", arguments.workload, arguments.seed));
        writer.comment(std::format("The first {} events are the warm-up.", workload.warm_up_end));
        for (const trace::Event& event : workload.events) writer.write(event);
    });
    return ExitCode::success;
}

}  // namespace ashlar::tools::command
