#include "command/check_algorithm.hpp"

#include "command/allocators.hpp"
#include "plugin/contract_check.hpp"
#include "support/text_table.hpp"
#include "support/units.hpp"

#include <iostream>

namespace ashlar::tools::command {
namespace {

AllocatorConfiguration select_checked_algorithm(const CheckAlgorithmArguments& arguments) {
    if (!arguments.algorithm && !arguments.plugin)
        throw std::runtime_error("name a plug-in file or an algorithm (see --help)");
    const bool is_file =
        !arguments.plugin && (arguments.algorithm->contains('/') || arguments.algorithm->ends_with(".so"));
    AllocatorConfiguration allocator = is_file ? select_allocator(std::nullopt, arguments.algorithm)
                                               : select_allocator(arguments.algorithm, arguments.plugin);
    if (allocator.options.peer || allocator.is_baseline()) {
        throw std::runtime_error(
            allocator.name +
            " is a whole allocator, not a placement algorithm; `ashlar replay --verify` checks one");
    }
    return allocator;
}

}  // namespace

ExitCode run_check_algorithm(const CheckAlgorithmArguments& arguments) {
    const AllocatorConfiguration allocator = select_checked_algorithm(arguments);
    contract::Reporter reporter;
    if (allocator.plugin) reporter.get_message = allocator.plugin->descriptor.get_message;
    const contract::CheckResult result =
        check_contract(allocator.options.algorithm, reporter, arguments.seed_count);

    std::cout << escape_control_characters(allocator.plugin ? allocator.plugin->format_name()
                                                            : allocator.name);
    if (!result.counterexample) {
        std::cout << " meets the contract in " << format_counted_noun(result.call_count, "call") << " of "
                  << format_counted_noun(result.sequence_count, "random sequence") << '\n';
        return ExitCode::success;
    }
    const auto& [calls, violation, error_output] = *result.counterexample;
    std::cout << " violates the contract. The shortest failing sequence found has "
              << format_counted_noun(calls.size(), "call") << ":\n\n";
    for (const std::string& line : contract::format_calls(calls)) std::cout << "  " << line << '\n';
    std::cout << '\n' << escape_control_characters(violation) << '\n';
    std::cerr << error_output;
    return ExitCode::faults_found;
}

}  // namespace ashlar::tools::command
