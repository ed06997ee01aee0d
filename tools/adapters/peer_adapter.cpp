#include "adapters/peer_adapter.hpp"

#include "support/unwrap.hpp"

namespace ashlar::tools {

PeerAdapter::PeerAdapter(const Device& device, const AdapterOptions& options) {
    std::array<VkDeviceSize, VK_MAX_MEMORY_HEAPS> heap_limits{};
    for (std::uint32_t heap = 0; heap < heap_limits.size(); ++heap)
        heap_limits[heap] = options.get_heap_limit(device, heap).value_or(VK_WHOLE_SIZE);
    const plugin::PeerOptions peer_options{
        .instance = device.instance,
        .physical_device = device.physical_device,
        .device = device.device,
        .get_instance_proc_addr = device.get_instance_proc_addr,
        .get_device_proc_addr = device.instance_function<PFN_vkGetDeviceProcAddr>("vkGetDeviceProcAddr"),
        .api_version = device.api_version,
        .host_callbacks = options.host_callbacks,
        .max_block_size = options.block_size,
        .heap_limits = heap_limits.data(),
        .memory_budget = device.features.memory_budget,
        .memory_priority = device.features.memory_priority,
        .buffer_device_address = device.features.buffer_device_address,
        .maintenance4 = device.features.maintenance4};
    check_result(options.peer->create_peer(peer_options, peer_));
}

std::uint64_t PeerAdapter::defragment() {
    std::uint64_t moved_bytes = 0;
    check_result(peer_->defragment(moved_bytes));
    return moved_bytes;
}

void PeerAdapter::check_result(VkResult result) {
    // clang-format off
    switch (result) {
        case VK_SUCCESS: return;
        case VK_ERROR_OUT_OF_DEVICE_MEMORY: return unwrap_result(Error::out_of_device_memory);
        case VK_ERROR_OUT_OF_HOST_MEMORY: return unwrap_result(Error::out_of_host_memory);
        case VK_ERROR_TOO_MANY_OBJECTS: return unwrap_result(Error::too_many_objects);
        case VK_ERROR_MEMORY_MAP_FAILED: return unwrap_result(Error::map_failed);
        case VK_ERROR_FEATURE_NOT_PRESENT: return unwrap_result(Error::no_memory_type);
        default: return unwrap_result(Error::driver_failure);
    }
    // clang-format on
}

}  // namespace ashlar::tools
