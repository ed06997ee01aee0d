#include "replay/replay.hpp"

#include "replay/replayer.hpp"

namespace ashlar::tools {

std::uint64_t ReplayReport::count_failures() const {
    std::uint64_t total = 0;
    for (const auto& [cause, count] : failures) total += count;
    return total;
}

std::optional<double> ReplayReport::get_device_local_use_ratio() const {
    if (used_bytes == 0) return std::nullopt;
    return static_cast<double>(device_local_used_bytes) / static_cast<double>(used_bytes);
}

ReplayReport replay(const Device& device, trace::Reader& reader, const ReplayOptions& options,
                    const std::function<void(std::uint64_t events)>& on_progress) {
    constexpr std::uint64_t events_between_calls = 32;
    ReplayReport report;
    {
        Replayer replayer(device, options);
        for (std::uint64_t events = 0; events < options.max_events; ++events) {
            const auto event = reader.next();
            if (!event) break;
            if (on_progress && events % events_between_calls == 0) on_progress(events);
            replayer.play(*event, reader.line_number());
        }
        report = replayer.finish();
    }
    report.validation_errors = device.validation_errors();  // After the teardown, to include its errors.
    return report;
}

}  // namespace ashlar::tools
