#include "command/devices.hpp"

#include "command/bundled.hpp"
#include "command/open_device.hpp"
#include "command/output_file.hpp"
#include "device/vulkan_device.hpp"
#include "layout/layout.hpp"
#include "support/text_table.hpp"
#include "support/units.hpp"

#include <format>
#include <iostream>

namespace ashlar::tools::command {
namespace {

void list_device(const std::string& name) {
    const DeviceLayout layout = load_device_layout(name);
    std::string heaps;
    for (const VkMemoryHeap& heap : layout.heaps)
        heaps += (heaps.empty() ? "" : " + ") + format_bytes(heap.size);
    std::cout << std::format("  {:<32} {}\n  {:<32} {}, {}\n", escape_control_characters(name),
                             escape_control_characters(layout.name), "",
                             get_device_type_name(layout.device_type), heaps);
}

void list_all_devices() {
    std::cout << "Real devices\n";
    try {
        const std::size_t count = list_vulkan_devices().size();
        for (std::size_t index = 0; index < count; ++index) list_device(std::format("vulkan:{}", index));
    } catch (const std::runtime_error& error) {
        std::cout << "  " << error.what() << '\n';  // The simulated ones need no driver.
    }
    std::cout << "\nSimulated devices\n";
    for (const std::string& name : list_bundled_layouts(get_layouts_directory())) list_device(name);
}

}  // namespace

ExitCode run_devices(const DevicesArguments& arguments) {
    if (arguments.export_file) {
        const std::string json = serialize_layout(load_device_layout(arguments.device.value_or("vulkan")));
        write_output(*arguments.export_file, [&](std::ostream& out) { out << json; });
    } else if (arguments.device) {
        list_device(*arguments.device);
    } else {
        list_all_devices();
    }
    return ExitCode::success;
}

}  // namespace ashlar::tools::command
