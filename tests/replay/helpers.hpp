#pragma once

#include "device/vulkan_device.hpp"
#include "replay/replay.hpp"
#include "simulated/simulated_device.hpp"
#include "support/catch.hpp"

namespace ashlar::tools {

inline constexpr const char* layout_directory = ASHLAR_SOURCE_DIR "/data/devices";

inline DeviceLayout load_small_bar_layout() {
    return find_layout("nvidia-gtx-1660-small-bar", layout_directory);
}

inline ReplayReport replay_text(const Device& device, std::string_view text,
                                const ReplayOptions& options = {}) {
    trace::Reader reader(text, "test.trace");
    return replay(device, reader, options);
}

inline ReplayReport replay_bundled(const Device& device, const std::string& name,
                                   const ReplayOptions& options) {
    trace::Reader reader(std::filesystem::path(ASHLAR_SOURCE_DIR "/data/traces/" + name + ".trace"));
    return replay(device, reader, options);
}

inline void check_clean(const ReplayReport& report) {
    CHECK(report.validation_errors == no_messages);
    CHECK(report.corruption.empty());
    CHECK(report.count_failures() == 0);
    CHECK(report.is_clean());
}

}  // namespace ashlar::tools
