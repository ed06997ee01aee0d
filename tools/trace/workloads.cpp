#include "trace/workloads.hpp"

#include "trace/random.hpp"

#include <charconv>
#include <deque>
#include <format>
#include <stdexcept>

namespace ashlar::tools::trace {
namespace {

constexpr std::uint64_t max_live_count = 1'000'000;
constexpr std::uint64_t min_region_assets = 50;
constexpr std::uint64_t default_max_region_assets = 3000;
constexpr std::uint64_t min_budget_mib = 64, default_budget_mib = 256, max_budget_mib = 8192;

// Each call of `random` is a separate statement, since the evaluation order of arguments is unspecified.

Event generate_small_buffer(Random& random) {
    const std::uint64_t size = random.log_uniform(64, 64 << 10);
    return {.size = size, .alignment = random.below(2) ? 256u : 64u};
}

Event generate_asset(Random& random) {
    if (random.below(100) < 65) return {.size = random.log_uniform(256, 2 << 20), .alignment = 256};
    const std::uint64_t top_level = std::uint64_t{16 << 10} << random.heads(10);
    return {.kind = Kind::image, .size = top_level * 4 / 3, .alignment = 64 << 10};
}

class TraceBuilder {
public:
    std::uint32_t allocate(const Event& request) {
        return trace_.events.emplace_back(live_.allocate(request)).slot;
    }
    void free(std::uint32_t slot) { trace_.events.push_back(live_.free(slot)); }
    void use(std::uint32_t slot) { trace_.events.push_back(live_.use(slot)); }
    void end_frames(std::size_t count) {
        trace_.events.insert(trace_.events.end(), count, {.op = Op::frame});
    }
    void end_warm_up() { trace_.warm_up_end = trace_.events.size(); }

    /// Frees the front batch of `free_queue`, and appends an empty batch.
    void free_next_batch(std::deque<std::vector<std::uint32_t>>& free_queue) {
        for (const std::uint32_t slot : free_queue.front()) free(slot);
        free_queue.pop_front();
        free_queue.emplace_back();
    }

    Trace finish() {
        trace_.slot_count = live_.slot_count();
        return std::move(trace_);
    }

private:
    Trace trace_;
    LiveSlots live_;
};

/// `live_count` live allocations, of which each step replaces one.
Trace generate_churn(Random& random, std::uint64_t live_count, Event (*generate_request)(Random&)) {
    constexpr std::uint64_t steps_per_frame = 100;
    constexpr std::uint64_t steady_frames = 2000;
    const std::uint64_t warm_up_frames = 1 + live_count / steps_per_frame;  // As many steps as allocations.

    TraceBuilder builder;
    std::vector<std::uint32_t> live(live_count);
    for (std::uint32_t& slot : live) slot = builder.allocate(generate_request(random));
    for (std::uint64_t frame = 0; frame < warm_up_frames + steady_frames; ++frame) {
        if (frame == warm_up_frames) builder.end_warm_up();
        for (std::uint64_t step = 0; step < steps_per_frame; ++step) {
            std::uint32_t& slot = live[random.below(live_count)];
            builder.free(slot);
            slot = builder.allocate(generate_request(random));
        }
        builder.end_frames(1);
    }
    return builder.finish();
}

Trace generate_frames(Random& random) {
    constexpr int buffers_per_frame = 500, warm_up_frames = 10, steady_frames = 400;
    TraceBuilder builder;
    std::deque<std::vector<std::uint32_t>> free_queue(3);
    for (int frame = 0; frame < warm_up_frames + steady_frames; ++frame) {
        if (frame == warm_up_frames) builder.end_warm_up();
        builder.free_next_batch(free_queue);
        for (int i = 0; i < buffers_per_frame; ++i)
            free_queue.back().push_back(builder.allocate(generate_small_buffer(random)));
        builder.end_frames(1);
    }
    return builder.finish();
}

Trace generate_streaming(Random& random, std::uint64_t max_region_assets) {
    constexpr std::size_t max_lifetime = 6, long_lifetime_factor = 10, frames_per_region = 30,
                          steady_regions = 240;
    constexpr std::size_t warm_up_regions = max_lifetime * long_lifetime_factor;
    TraceBuilder builder;
    std::deque<std::vector<std::uint32_t>> free_queue(max_lifetime * long_lifetime_factor);
    for (std::size_t region_index = 0; region_index < warm_up_regions + steady_regions; ++region_index) {
        if (region_index == warm_up_regions) builder.end_warm_up();
        builder.free_next_batch(free_queue);
        const std::uint64_t region_lifetime = random.between(2, max_lifetime);
        for (std::uint64_t remaining_count = random.log_uniform(min_region_assets, max_region_assets);
             remaining_count > 0; --remaining_count) {
            const std::uint64_t asset_lifetime =
                random.below(50) == 0 ? region_lifetime * long_lifetime_factor : region_lifetime;
            free_queue[asset_lifetime - 1].push_back(builder.allocate(generate_asset(random)));
        }
        builder.end_frames(frames_per_region);
    }
    return builder.finish();
}

struct WorkingSetMotion {
    bool slides = false;
    bool jumps = false;
};

/// Assets of twice the budget, and a window of 60% of it that each frame uses.
Trace generate_working_set(Random& random, std::uint64_t budget_mib, WorkingSetMotion motion) {
    constexpr std::uint64_t frames_per_phase = 300, phase_count = 5, frames_in_window = 200;
    const std::uint64_t budget = budget_mib << 20;
    TraceBuilder builder;
    std::vector<Event> assets;
    std::uint64_t total_bytes = 0;
    while (total_bytes < 2 * budget) {
        Event& asset = assets.emplace_back(generate_asset(random));
        asset.slot = builder.allocate(asset);
        total_bytes += asset.size;
    }
    // The order of use is independent of the order of allocation, so each block has used and unused assets.
    random.shuffle(assets);

    const std::uint64_t window_bytes = budget * 6 / 10;
    std::uint64_t window_start = 0;
    for (std::uint64_t frame = 0; frame < phase_count * frames_per_phase; ++frame) {
        if (frame == frames_per_phase) builder.end_warm_up();
        if (motion.jumps && frame % frames_per_phase == 0) window_start = random.below(total_bytes);
        if (motion.slides) window_start = (window_start + window_bytes / frames_in_window) % total_bytes;
        // The assets are laid out on a circle. One is used if its middle is in the window.
        std::uint64_t position = 0;
        for (const Event& asset : assets) {
            if ((position + asset.size / 2 + total_bytes - window_start) % total_bytes < window_bytes)
                builder.use(asset.slot);
            position += asset.size;
        }
        builder.end_frames(1);
    }
    return builder.finish();
}

std::uint64_t parse_workload_size(std::string_view name, std::uint64_t low, std::uint64_t high) {
    const std::size_t number_start =
        name.find('-', name.starts_with("working-set") ? name.find("set") : 0) + 1;
    const char* const last = name.data() + name.size();
    std::uint64_t value = 0;
    if (std::from_chars(name.data() + number_start, last, value).ptr != last || value < low || value > high) {
        throw std::invalid_argument(
            std::format("workload '{}': the number must be from {} to {}, in digits only", name, low, high));
    }
    return value;
}

}  // namespace

Trace generate(std::string_view name, std::uint64_t seed) {
    Random random(seed);
    if (name.starts_with("small-"))
        return generate_churn(random, parse_workload_size(name, 1, max_live_count), generate_small_buffer);
    if (name.starts_with("assets-"))
        return generate_churn(random, parse_workload_size(name, 1, max_live_count), generate_asset);
    if (name == "frames") return generate_frames(random);
    if (name == "streaming") return generate_streaming(random, default_max_region_assets);
    if (name.starts_with("streaming-"))
        return generate_streaming(
            random, parse_workload_size(name, min_region_assets, 10 * default_max_region_assets));
    const auto parse_budget = [&] { return parse_workload_size(name, min_budget_mib, max_budget_mib); };
    if (name.starts_with("sliding-")) return generate_working_set(random, parse_budget(), {.slides = true});
    if (name.starts_with("jumping-")) return generate_working_set(random, parse_budget(), {.jumps = true});
    if (name == "working-set" || name.starts_with("working-set-"))
        return generate_working_set(random, name == "working-set" ? default_budget_mib : parse_budget(),
                                    {.slides = true, .jumps = true});
    throw std::invalid_argument(
        std::format("unknown workload '{}': expected one of {}", name, workload_names));
}

}  // namespace ashlar::tools::trace
