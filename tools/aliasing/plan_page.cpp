#include "aliasing/plan_page.hpp"

#include "support/units.hpp"

#include <cmath>
#include <format>
#include <numeric>
#include <ostream>
#include <vector>

namespace ashlar::tools::aliasing {
namespace {

constexpr double plot_width = 1100;
constexpr double plot_height = 600;
constexpr int tick_count = 4;
/// More elements make a browser slow. The items with the least area are omitted.
constexpr std::size_t max_drawn_count = 20'000;

constexpr std::string_view plan_page_head = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 80em; margin: 1em auto; padding: 0 1em; overflow-wrap: anywhere }
h1 { font-size: 1.4em } p { white-space: pre-line }
svg { width: 100%; font-size: 13px; fill: currentColor }
rect { stroke: #0007; stroke-width: 0.4 } rect:hover { stroke: currentColor; stroke-width: 2 }
path { stroke: currentColor; fill: none } .name { fill: black; font-size: 11px; pointer-events: none }
</style>
)";

std::string escape_html(std::string_view text) {
    std::string escaped;
    for (const char character : text) {
        if (std::string_view("<>&\"").contains(character)) {
            escaped += std::format("&#{};", int{character});
        } else {
            escaped += character;
        }
    }
    return escaped;
}

/// Maps times and offsets to pixels.
struct PlotScale {
    double to_x(double time) const {
        return plot_width * (time - min_time) / std::max(max_time - min_time, 1.0);
    }
    double to_y(std::uint64_t offset) const {
        return plot_height * (1 - static_cast<double>(offset) / max_offset);
    }

    double min_time;
    double max_time;
    double max_offset;
};

void write_item(std::ostream& out, const PlotScale& scale, const AliasingItem& item, std::uint64_t offset,
                const std::string& name, std::size_t index) {
    const double left = scale.to_x(static_cast<double>(item.begin));
    const double top = scale.to_y(offset + item.size);
    const double width = scale.to_x(static_cast<double>(item.end)) - left;
    const double height = scale.to_y(offset) - top;
    out << std::format(
        R"svg(<rect x="{:.2f}" y="{:.2f}" width="{:.3f}" height="{:.3f}" fill="hsl({} 55% 70%)">)svg"
        "<title>{}\nsize {}, offset {}, live in [{}, {})</title></rect>\n",
        left, top, width, height, index * 137 % 360, escape_html(name), format_count(item.size),
        format_count(offset), item.begin, item.end);
    if (height >= 13 && width >= 6 + 7 * static_cast<double>(name.size()))
        out << std::format(R"(<text class="name" x="{:.1f}" y="{:.1f}">{}</text>)", left + 3,
                           top + height / 2 + 4, escape_html(name));
}

void write_axes(std::ostream& out, const PlotScale& scale) {
    out << std::format(R"(<path d="M0 0V{0}H{1}"/><text x="-10" y="-18" text-anchor="end">offset</text>)"
                       R"(<text x="{2}" y="{3}" text-anchor="middle">time</text>)",
                       plot_height, plot_width, plot_width / 2, plot_height + 42);
    for (int tick = 0; tick <= tick_count; ++tick) {
        const double fraction = static_cast<double>(tick) / tick_count;
        const double time = std::round(std::lerp(scale.min_time, scale.max_time, fraction));
        out << std::format(R"(<text x="-10" y="{}" text-anchor="end">{}</text>)"
                           R"(<text x="{:.1f}" y="{}" text-anchor="middle">{:.0f}</text>)",
                           plot_height * (1 - fraction) + 4, format_bytes(scale.max_offset * fraction),
                           scale.to_x(time), plot_height + 20, time);
    }
}

void write_limit(std::ostream& out, double y, std::string_view label, double label_offset) {
    out << std::format(R"(<path d="M0 {:.1f}H{}" stroke-dasharray="6 4"/><text x="{}" y="{:.1f}">{}</text>)",
                       y, plot_width, plot_width + 6, y + label_offset, label);
}

}  // namespace

void write_plan_page(std::ostream& out, const PlanPage& page, const AliasingPlan& plan) {
    const std::span<const AliasingItem> items = page.items;
    PlotScale scale{0, 1, static_cast<double>(std::max<std::uint64_t>(plan.height, 1))};
    if (!items.empty()) {
        scale.min_time = static_cast<double>(std::ranges::min(items, {}, &AliasingItem::begin).begin);
        scale.max_time = static_cast<double>(std::ranges::max(items, {}, &AliasingItem::end).end);
    }
    std::vector<std::size_t> indices(items.size());
    std::iota(indices.begin(), indices.end(), 0);
    std::ranges::sort(indices, std::greater{}, [&](std::size_t index) {
        const AliasingItem& item = items[index];
        return static_cast<double>(item.size) *
               (static_cast<double>(item.end) - static_cast<double>(item.begin));
    });
    indices.resize(std::min(indices.size(), max_drawn_count));

    out << plan_page_head
        << std::format("<title>{0}</title><h1>{0}</h1><p>{1}", escape_html(page.title),
                       escape_html(page.summary));
    if (indices.size() < items.size())
        out << "The " << format_count(indices.size()) << " buffers of largest area are drawn.";
    out << std::format(R"(</p><svg viewBox="-80 -35 {} {}" role="img" aria-label="Time against offset">)",
                       plot_width + 175, plot_height + 85);
    for (const std::size_t index : indices)
        write_item(out, scale, items[index], plan.offsets[index], page.names[index], index);
    write_axes(out, scale);
    // The labels extend away from each other, since the two lines often coincide.
    const bool is_capacity_above = page.capacity >= plan.lower_bound;
    write_limit(out, scale.to_y(plan.lower_bound), "lower bound", is_capacity_above ? 12 : -3);
    if (page.capacity && *page.capacity <= plan.height)
        write_limit(out, scale.to_y(*page.capacity), "capacity", is_capacity_above ? -3 : 12);
    out << "</svg></html>\n";
}

}  // namespace ashlar::tools::aliasing
