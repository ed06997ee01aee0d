#include "harness/suite.hpp"

#include "device/vulkan_device.hpp"
#include "trace/reader.hpp"
#include "trace/workloads.hpp"

#include <algorithm>

namespace ashlar::bench {

void Suite::add(const std::string& name, int rounds, Entry entry) {
    if (!settings.adapter_name.empty() && entry.adapter_name != settings.adapter_name) return;
    auto found = std::ranges::find(cases_, name, &Case::name);
    if (found == cases_.end())
        found = cases_.insert(found, {name, settings.quick ? (rounds + 2) / 3 : rounds});
    found->entries.push_back(std::move(entry));
}

std::vector<std::string> Suite::list_recorded_traces(const std::filesystem::path& subdirectory) const {
    std::vector<std::string> names;
    if (!subdirectory.empty() && !exists(settings.traces / subdirectory)) return names;
    for (const auto& file : std::filesystem::directory_iterator(settings.traces / subdirectory)) {
        if (file.path().extension() == ".trace")
            names.push_back((subdirectory / file.path().stem()).string());
    }
    std::ranges::sort(names);
    return names;
}

const trace::Trace& Suite::get_trace(const std::string& name) {
    if (!traces_.contains(name)) {
        const std::filesystem::path file = std::ranges::count(settings.trace_files, name)
                                               ? std::filesystem::path(name)
                                               : settings.traces / (name + ".trace");
        traces_.emplace(name, exists(file) ? trace::load(file) : trace::generate(name, settings.seed));
    }
    return traces_.at(name);
}

const Device& Suite::get_real_device() {
    if (!device_)
        device_ = std::make_unique<VulkanDevice>(
            VulkanDeviceOptions{.select = settings.device, .memory_priority = false});
    return *device_;
}

}  // namespace ashlar::bench
