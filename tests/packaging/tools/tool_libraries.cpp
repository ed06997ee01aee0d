// Allocates a trace's sizes on a simulated device with an installed layout.
#include "simulated/simulated_device.hpp"
#include "trace/reader.hpp"

int main() try {
    using namespace ashlar::tools;
    SimulatedDevice gpu(find_layout("arm-mali-g68", LAYOUTS_DIR));
    trace::Reader reader("ashlar-trace 1\na 1 buffer 4096 256 gpu\n", "inline");
    const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    .allocationSize = reader.next().value().size};
    VkDeviceMemory memory{};
    gpu.vk.vkAllocateMemory(gpu.device, &info, nullptr, &memory);
    return gpu.committed_bytes() == 4096 && gpu.validation_errors().empty() ? 0 : 1;
} catch (const std::exception&) {
    return 1;
}
