#include "emulation/emulation.hpp"

#include <pthread.h>

#include <cstdlib>
#include <format>
#include <fstream>
#include <utility>

namespace ashlar::tools::emulation {
namespace {

std::filesystem::path get_run_directory() {
    if (const char* directory = std::getenv(directory_variable)) return directory;
    throw std::runtime_error(
        std::format("{} is not set; start the program with ashlar run", directory_variable));
}

Settings read_settings(const std::filesystem::path& file) {
    Settings settings;
    if (!std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(&settings), sizeof settings))
        throw std::runtime_error(file.string() + ": can't be read");
    return settings;
}

}  // namespace

Emulation& Emulation::get_singleton() {
    static auto* const emulation = new Emulation;
    return *emulation;
}

Emulation::Emulation()
    : directory(get_run_directory()),
      layout(read_layout(directory / layout_file_name)),
      settings(read_settings(directory / settings_file_name)) {
    pthread_atfork(nullptr, nullptr, [] {
        if (ProcessLog* inherited = std::exchange(get_singleton().log_, nullptr))
            inherited->detach_from_file();
    });
}

VkDeviceSize Emulation::get_budget(std::uint32_t heap, std::uint64_t frame) const {
    const auto [size, flags] = layout.heaps[heap];
    if (!(flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)) return size;
    BudgetStep current;
    for (const BudgetStep& step : std::span(settings.budget_steps).first(settings.budget_step_count)) {
        if (step.first_frame <= frame) current = step;
    }
    const VkDeviceSize share = size / 100 * current.percent + size % 100 * current.percent / 100;
    return std::max<VkDeviceSize>(std::min(share, current.max_bytes), 1);  // Vulkan forbids a budget of 0.
}

ProcessLog& Emulation::open_log() {
    if (!log_) log_ = new ProcessLog(directory);
    return *log_;
}

void Emulation::write_budgets(VkPhysicalDeviceMemoryBudgetPropertiesEXT& budgets) const {
    budgets = {.sType = budgets.sType, .pNext = budgets.pNext};
    for (std::uint32_t heap = 0; heap < layout.heaps.size(); ++heap) {
        budgets.heapBudget[heap] = get_budget(heap, log_ ? log_->statistics.frame_count : 0);
        budgets.heapUsage[heap] = log_ ? log_->statistics.heaps[heap].committed_bytes : 0;
    }
}

}  // namespace ashlar::tools::emulation
