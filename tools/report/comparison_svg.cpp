// Plain shapes with presentation attributes, which every SVG to PDF converter handles.
#include "report/plot_axis.hpp"
#include "report/publication.hpp"
#include "support/join.hpp"
#include "support/units.hpp"

#include <format>
#include <ostream>

namespace ashlar::tools::report {
namespace {

using compare::MetricValue;
using compare::RankingEntry;

constexpr double plot_left = 62, plot_top = 12, plot_width = 330, plot_height = 250;
constexpr double legend_left = plot_left + plot_width + 22, legend_row_height = 17, character_width = 6.8;

/// Okabe and Ito's palette for colour-blind readers, without its yellow.
constexpr std::array marker_colors{"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                                   "#E69F00", "#56B4E9", "#000000"};
/// Outlines, so that coincident points stay visible, also in grey print. The count is coprime with the
/// colours'.
constexpr std::array marker_paths{"M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z",
                                  "M-4-4h8v8h-8z",
                                  "M0-5.5l5 9h-10z",
                                  "M0-6l5 6-5 6-5-6z",
                                  "M-4-4l8 8m0-8l-8 8",
                                  "M0 5.5l5-9h-10z",
                                  "M-5.5 0h11m-5.5-5.5v11",
                                  "M5.5 0l-9 5v-10z",
                                  "M-5.5 0l9 5v-10z"};

std::string escape_xml(const std::string& text) {
    return escape_text(text, {{'<', "&lt;"}, {'>', "&gt;"}, {'&', "&amp;"}});
}

struct Series {
    const RankingEntry& row;
    std::size_t color_index = 0;
    std::size_t shape_index = 0;

    /// A run with failures has done less work, so its position would mislead.
    bool is_plotted() const {
        return row.failed == 0 && row.committed_per_live && row.get_time_ms() && row.get_time_ms()->value > 0;
    }
    const char* get_color() const { return marker_colors[color_index % marker_colors.size()]; }

    std::string format_label() const {
        if (row.failed != 0) return std::format("{} ({} failed)", row.algorithm, format_count(row.failed));
        if (row.peak_spilled_bytes == 0) return row.algorithm;
        return std::format("{} ({} spilled)", row.algorithm, format_bytes(row.peak_spilled_bytes));
    }

    std::string format_marker(double x, double y) const {
        return std::format(
            R"svg(<path transform="translate({:.1f} {:.1f})" d="{}" fill="none" stroke="{}" stroke-width="1.5"><title>{}</title></path>)svg"
            "\n",
            x, y, marker_paths[shape_index % marker_paths.size()], get_color(), escape_xml(row.algorithm));
    }
};

/// The configurations of one allocator share a colour, which follows its position in `--algorithms`.
std::vector<Series> list_series(const std::vector<RankingEntry>& ranking,
                                const std::vector<std::string>& allocators) {
    std::vector<Series> series;
    series.reserve(ranking.size());
    for (const RankingEntry& row : ranking) series.push_back({row});
    std::size_t shape_count = 0;
    for (std::size_t index = 0; index < allocators.size(); ++index) {
        for (Series& each : series) {
            if (each.row.allocator != allocators[index]) continue;
            each.color_index = index;
            each.shape_index = shape_count++;
        }
    }
    return series;
}

template <class Select>
PlotAxis make_axis(const std::vector<Series>& series, Select select) {
    std::set<double> bounds;
    for (const Series& each : series) {
        if (!each.is_plotted()) continue;
        const MetricValue& mean = *std::invoke(select, each.row);
        bounds.insert({std::max(mean.value - mean.ci95.value_or(0), mean.value / 2),
                       mean.value + mean.ci95.value_or(0)});
    }
    return bounds.empty() ? PlotAxis(1, 2) : PlotAxis(*bounds.begin(), *bounds.rbegin());
}

struct ParetoPlot {
    double to_x(double time) const { return plot_left + plot_width * time_axis.compute_fraction(time); }
    double to_y(double memory) const {
        return plot_top + plot_height * (1 - memory_axis.compute_fraction(memory));
    }

    void write_axes(bool has_real_time) const {
        const double bottom = plot_top + plot_height;
        for (const double tick : time_axis.list_ticks()) {
            out << std::format(
                R"(<path d="M{0:.1f} {1}V{2}" stroke="#e4e4e4"/><text x="{0:.1f}" y="{3}" text-anchor="middle">{4:.8g}</text>)"
                "\n",
                to_x(tick), plot_top, bottom, bottom + 16, tick);
        }
        for (const double tick : memory_axis.list_ticks()) {
            out << std::format(
                R"(<path d="M{} {:.1f}h{}" stroke="#e4e4e4"/><text x="{}" y="{:.1f}" text-anchor="end">{:.8g}</text>)"
                "\n",
                plot_left, to_y(tick), plot_width, plot_left - 6, to_y(tick) + 4, tick);
        }
        const auto get_scale_note = [](const PlotAxis& axis) {
            return axis.is_logarithmic() ? ", log scale" : "";
        };
        out << std::format(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="none" stroke="#000"/>)"
                           "\n",
                           plot_left, plot_top, plot_width, plot_height)
            << std::format(R"(<text x="{}" y="{}" text-anchor="middle">{} (ms{})</text>)"
                           "\n",
                           plot_left + plot_width / 2, bottom + 36,
                           has_real_time ? "Time on the real driver" : "Modelled driver time",
                           get_scale_note(time_axis))
            << std::format(
                   R"svg(<text transform="translate(14 {}) rotate(-90)" text-anchor="middle">Mean committed / live bytes{}</text>)svg"
                   "\n",
                   plot_top + plot_height / 2, get_scale_note(memory_axis));
    }

    void write_front() const {
        std::set<std::pair<double, double>> points;
        for (const Series& each : series) {
            if (each.is_plotted() && each.row.is_pareto_optimal)
                points.emplace(to_x(each.row.get_time_ms()->value), to_y(each.row.committed_per_live->value));
        }
        if (points.empty()) return;
        std::string path = std::format("M{:.1f} {}", points.begin()->first, plot_top);
        for (const auto& [x, y] : points) path += std::format("H{:.1f}V{:.1f}", x, y);
        out << format_front_line(std::format("{}H{}", path, plot_left + plot_width));
    }

    void write_point(const Series& each) const {
        const MetricValue& time = *each.row.get_time_ms();
        const MetricValue& memory = *each.row.committed_per_live;
        if (time.ci95 && memory.ci95) {
            out << std::format(
                R"(<path d="M{:.1f} {:.1f}H{:.1f}M{:.1f} {:.1f}V{:.1f}" stroke="{}" stroke-width="0.8"/>)"
                "\n",
                to_x(time.value - *time.ci95), to_y(memory.value), to_x(time.value + *time.ci95),
                to_x(time.value), to_y(memory.value - *memory.ci95), to_y(memory.value + *memory.ci95),
                each.get_color());
        }
        out << each.format_marker(to_x(time.value), to_y(memory.value));
    }

    void write_legend() const {
        double y = plot_top + 8;
        const auto write_label = [&](const std::string& label) {
            out << std::format(R"(<text x="{}" y="{}">{}</text>)"
                               "\n",
                               legend_left + 14, y + 4, escape_xml(label));
            y += legend_row_height;
        };
        for (const Series& each : series) {
            if (each.is_plotted()) out << each.format_marker(legend_left, y);
            write_label(each.format_label());
        }
        out << format_front_line(std::format("M{} {}h16", legend_left - 8, y));
        write_label("Pareto front");
    }

    static std::string format_front_line(const std::string& path) {
        return std::format(R"(<path d="{}" fill="none" stroke="#777" stroke-dasharray="4 2"/>)"
                           "\n",
                           path);
    }

    std::ostream& out;
    const std::vector<Series>& series;
    PlotAxis time_axis = make_axis(series, &RankingEntry::get_time_ms);
    PlotAxis memory_axis = make_axis(series, &RankingEntry::committed_per_live);
};

}  // namespace

void write_svg(std::ostream& out, const compare::Comparison& comparison) {
    const std::vector<RankingEntry> ranking = compute_ranking(comparison);
    const std::vector<Series> series = list_series(ranking, comparison.provenance.allocators);
    std::size_t label_length = std::string_view("Pareto front").size();
    for (const Series& each : series) label_length = std::max(label_length, each.format_label().size());
    const double width = legend_left + 20 + character_width * static_cast<double>(label_length);
    const double height =
        plot_top + std::max(plot_height + 46, legend_row_height * static_cast<double>(series.size() + 1));
    const auto trace_names = comparison.traces | std::views::transform(std::bind_front(
                                                     &compare::Comparison::format_label, &comparison));

    out << std::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )"
        R"(font-family="Helvetica, Arial, sans-serif" font-size="12">)"
        "\n"
        "<title>Memory against driver time: {2}</title>\n"
        R"(<rect width="100%" height="100%" fill="#fff"/>)"
        "\n",
        width, height, escape_xml(join_strings(trace_names, ", ")));
    const ParetoPlot plot{out, series};
    plot.write_axes(comparison.has_real_time);
    plot.write_front();
    for (const Series& each : series) {
        if (each.is_plotted()) plot.write_point(each);
    }
    plot.write_legend();
    out << "</svg>\n";
}

}  // namespace ashlar::tools::report
