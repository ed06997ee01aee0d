#include "command/budget_schedule.hpp"

#include "support/units.hpp"

#include <charconv>
#include <format>
#include <stdexcept>

namespace ashlar::tools::command {
namespace {

bool parse_whole_number(std::string_view text, std::uint64_t& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size();
}

std::optional<emulation::BudgetStep> parse_budget_step(std::string_view text) {
    emulation::BudgetStep step;
    const std::size_t separator = text.find('@');
    if (separator != std::string_view::npos &&
        !parse_whole_number(text.substr(separator + 1), step.first_frame))
        return std::nullopt;
    const std::string_view amount = text.substr(0, separator);
    if (!amount.ends_with('%'))
        step.max_bytes = parse_bytes(amount).value_or(0);
    else if (!parse_whole_number(amount.substr(0, amount.size() - 1), step.percent))
        return std::nullopt;
    if (step.max_bytes == 0 || step.percent == 0 || step.percent > 100) return std::nullopt;
    return step;
}

}  // namespace

std::vector<emulation::BudgetStep> parse_budget_schedule(const std::vector<std::string>& texts) {
    if (texts.size() > emulation::max_budget_steps) {
        throw std::invalid_argument(std::format("--budget: {} steps exceed the limit of {}", texts.size(),
                                                emulation::max_budget_steps));
    }
    std::vector<emulation::BudgetStep> steps;
    for (const std::string& text : texts) {
        const auto step = parse_budget_step(text);
        if (!step) {
            throw std::invalid_argument(
                std::format("--budget: '{}' is not 1% to 100% or a size, with an optional first frame, such "
                            "as 50%@300 or 1GiB",
                            text));
        }
        if (!steps.empty() && step->first_frame <= steps.back().first_frame) {
            throw std::invalid_argument(
                std::format("--budget: '{}' must start after frame {}, where the previous step starts", text,
                            steps.back().first_frame));
        }
        steps.push_back(*step);
    }
    return steps;
}

}  // namespace ashlar::tools::command
