#include "report/report.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <fstream>
#include <regex>

namespace ashlar::bench {
namespace {

constexpr int plot_width = 760, plot_left = 300, plot_right = 700, plot_top = 56, bar_height = 11;
constexpr std::array colours{"#1f6fb2", "#e08a1e"};

/// One case's ratio to VMA, for each of our adapters that has one.
struct Bars {
    std::string label;
    std::array<std::optional<double>, ashlar_adapter_names.size()> ratios;
};

std::vector<Bars> collect_bars(const std::vector<Target>& targets, const Results& results) {
    std::vector<Bars> rows;
    for (const Target& target : targets) {
        for (std::size_t adapter_index = 0; adapter_index < ashlar_adapter_names.size(); ++adapter_index) {
            for (const Measurement& measurement :
                 collect_measurements(target, results, ashlar_adapter_names[adapter_index])) {
                const std::string label = target.description + measurement.name.substr(target.cases.size());
                auto row = std::ranges::find(rows, label, &Bars::label);
                if (row == rows.end()) row = rows.insert(row, {label});
                if (std::isnormal(measurement.score)) row->ratios[adapter_index] = measurement.score;
            }
        }
    }
    return rows;
}

std::string format_svg_text(double x, double y, const std::string& content,
                            const std::string& attributes = "") {
    const std::string escaped =
        std::regex_replace(std::regex_replace(content, std::regex("&"), "&amp;"), std::regex("<"), "&lt;");
    return std::format("<text x='{:.0f}' y='{:.0f}' {}>{}</text>\n", x, y, attributes, escaped);
}

/// The scale is logarithmic, and bars start at VMA's 1.
void write_plot(const std::filesystem::path& file, const std::string& title, const std::vector<Bars>& rows) {
    if (rows.empty()) return;
    double low = 1;
    double high = 2;
    for (const Bars& row : rows) {
        for (const std::optional<double>& ratio : row.ratios) {
            low = std::min(low, ratio.value_or(1));
            high = std::max(high, ratio.value_or(1));
        }
    }
    const auto to_x_coordinate = [&](double ratio) {
        return plot_left + (plot_right - plot_left) * std::log(ratio / low) / std::log(high / low);
    };

    constexpr int row_height = ashlar_adapter_names.size() * bar_height + 6;
    const int bottom = plot_top + static_cast<int>(rows.size()) * row_height;
    std::string svg = std::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' "
        "font-size='11'>\n"
        "<rect width='100%' height='100%' fill='white'/>\n",
        plot_width, bottom + 24);
    svg += format_svg_text(10, 20, title, "font-size='14' font-weight='bold'");
    for (std::size_t adapter_index = 0; adapter_index < ashlar_adapter_names.size(); ++adapter_index)
        svg += format_svg_text(10 + 60 * static_cast<double>(adapter_index), 40,
                               ashlar_adapter_names[adapter_index],
                               std::format("fill='{}'", colours[adapter_index]));

    int top = plot_top;
    for (const Bars& row : rows) {
        svg += format_svg_text(10, top + bar_height + 3, row.label);
        for (std::size_t adapter_index = 0; adapter_index < ashlar_adapter_names.size(); ++adapter_index) {
            const std::optional<double> ratio = row.ratios[adapter_index];
            if (!ratio) continue;
            const int y = top + static_cast<int>(adapter_index) * bar_height;
            const double start = to_x_coordinate(std::min(*ratio, 1.0));
            const double end = to_x_coordinate(std::max(*ratio, 1.0));
            svg += std::format("<rect x='{:.1f}' y='{}' width='{:.1f}' height='{}' fill='{}'/>\n", start, y,
                               end - start, bar_height - 1, colours[adapter_index]);
            svg += format_svg_text(end + 4, y + bar_height - 2, format_number(*ratio));
        }
        top += row_height;
    }
    svg +=
        std::format("<path d='M{:.1f} {}V{}' stroke='black'/>\n", to_x_coordinate(1), plot_top - 4, bottom);
    svg += format_svg_text(to_x_coordinate(1), bottom + 14, "VMA = 1", "text-anchor='middle'");
    if (!(std::ofstream(file) << svg << "</svg>\n" << std::flush))
        throw std::runtime_error("can't write " + file.string());
}

}  // namespace

void write_plots(const std::filesystem::path& directory, const Results& results) {
    create_directories(directory);
    write_plot(directory / "speed.svg", "Times as fast as VMA (logarithmic; more is better)",
               collect_bars({{"create and destroy: ", "create/", "pair_ns"},
                             {"cold trace: ", "cold/", "pair_ns"},
                             {"raw memory: ", "raw/", "pair_ns"},
                             {"virtual block: ", "virtual/", "pair_ns"}},
                            results));
    write_plot(directory / "threads.svg", "A small buffer, by threads: times as fast as VMA (logarithmic)",
               collect_bars({{"zero-cost device: ", "threads/", "pair_ns"},
                             {"real driver: ", "real-threads/", "pair_ns"}},
                            results));
    write_plot(directory / "calls.svg", "Other calls: times as fast as VMA (logarithmic)",
               collect_bars({{"", "call/", "call_ns"}, {"pool: ", "pool/", "pair_ns"}}, results));
    write_plot(directory / "waste.svg", "Waste as a share of VMA's (logarithmic; less is better)",
               collect_bars({{"mean: ", "waste/reported/", "mean_mib", Measure::share},
                             {"peak: ", "waste/reported/", "peak_mib", Measure::share}},
                            results));
}

}  // namespace ashlar::bench
