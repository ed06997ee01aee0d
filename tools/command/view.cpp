#include "command/view.hpp"

#include "command/output_file.hpp"
#include "command/view_text.hpp"
#include "report/report.hpp"

#include <ostream>

namespace ashlar::tools::command {

ExitCode run_view(const ViewArguments& arguments) {
    if (arguments.html)
        check_page_file(*arguments.html, {arguments.dump, arguments.newer_dump.value_or(arguments.dump)});
    const auto write_reports = [&](const auto& subject, auto format_text) {
        const auto write_summary = [&](std::ostream& out) {
            if (arguments.format == "text") out << format_text(subject, arguments.max_row_count);
            if (arguments.format == "json") report::write_json(out, subject);
        };
        write_summary_and_page(write_summary, arguments.html,
                               [&](std::ostream& out) { report::write_html(out, subject); });
    };
    dump::Dump dump = dump::read_dump(arguments.dump);
    if (arguments.newer_dump) {
        dump::Dump newer_dump = dump::read_dump(*arguments.newer_dump);
        if (dump.name == newer_dump.name) {  // only their directories differ
            dump.name = arguments.dump;
            newer_dump.name = *arguments.newer_dump;
        }
        write_reports(dump::compute_diff(std::move(dump), std::move(newer_dump)), format_diff);
    } else {
        write_reports(dump, format_dump);
    }
    return ExitCode::success;
}

}  // namespace ashlar::tools::command
