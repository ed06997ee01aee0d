// tests/vma/memory_types_test.cpp compares each of these choices with VMA's.
#include "vulkan_backend/vma/usages.hpp"

namespace ashlar::vma_compat {
namespace {

constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
constexpr VkMemoryPropertyFlags coherent = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
/// No memory type has this, so the request fails unless a pool names the type.
constexpr VkMemoryPropertyFlags impossible_flag = 1U << 31;

struct UsageCase {
    unsigned usage;
    DeviceUse use;
    bool prefers_visible;
    VmaAllocationCreateFlags host_access;
    bool is_integrated;
};

constexpr MemoryFlags get_auto_usage_flags(const UsageCase& request) {
    if (request.use == DeviceUse::unknown) return {impossible_flag, 0, 0};
    const bool for_host = request.usage == VMA_MEMORY_USAGE_AUTO_PREFER_HOST;
    const bool is_direct = request.use == DeviceUse::direct;
    const bool may_stage =
        (request.host_access & VMA_ALLOCATION_CREATE_HOST_ACCESS_ALLOW_TRANSFER_INSTEAD_BIT) != 0 &&
        is_direct && !for_host && (!request.is_integrated || ASHLAR_VMA_MINOR_VERSION == 4);

    if ((request.host_access & VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT) != 0)
        return may_stage ? MemoryFlags{0, local | cached, 0} : MemoryFlags{visible, cached, 0};
    if ((request.host_access & VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT) == 0)
        return for_host ? MemoryFlags{0, 0, local} : MemoryFlags{0, local, 0};
    if (may_stage) return {0, local | visible, cached};
    const bool wants_local = is_direct ? !for_host : request.usage == VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE;
    return wants_local ? MemoryFlags{visible, local, cached} : MemoryFlags{visible, 0, local | cached};
}

constexpr MemoryFlags get_usage_flags(const UsageCase& request) {
    // On an integrated GPU, a preference for HOST_VISIBLE overrides the usage's preference for DEVICE_LOCAL.
    const VkMemoryPropertyFlags for_gpu = request.is_integrated && request.prefers_visible ? 0 : local;
    // clang-format off
    switch (request.usage) {
        case VMA_MEMORY_USAGE_UNKNOWN: return {};
        case VMA_MEMORY_USAGE_GPU_ONLY: return {0, for_gpu, 0};
        case VMA_MEMORY_USAGE_CPU_ONLY: return {visible | coherent, 0, 0};
        case VMA_MEMORY_USAGE_CPU_TO_GPU: return {visible, for_gpu, 0};
        case VMA_MEMORY_USAGE_GPU_TO_CPU: return {visible, cached, 0};
        case VMA_MEMORY_USAGE_CPU_COPY: return {0, 0, local};
        case VMA_MEMORY_USAGE_GPU_LAZILY_ALLOCATED: return {VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT, 0, 0};
        default: return get_auto_usage_flags(request);
    }
    // clang-format on
}

constexpr UsageTable make_usage_table(bool is_integrated) {
    UsageTable table{};
    for (unsigned usage = 0; usage < UsageTable::usage_count; ++usage) {
        for (std::uint8_t use = 0; use < 3; ++use) {
            for (unsigned access = 0; access < 16; ++access) {
                const VkMemoryPropertyFlags preferred = access < 8 ? 0 : visible;
                const VmaAllocationCreateFlags flags = access % 8 << UsageTable::host_access_shift;
                table.flags[UsageTable::compute_index(usage, DeviceUse{use}, preferred, flags)] =
                    get_usage_flags({usage, DeviceUse{use}, preferred != 0, flags, is_integrated});
            }
        }
    }
    return table;
}

}  // namespace

const UsageTable& get_usage_table(VkPhysicalDeviceType device_type) {
    static constexpr UsageTable integrated = make_usage_table(true);
    static constexpr UsageTable discrete = make_usage_table(false);
    return device_type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ? integrated : discrete;
}

}  // namespace ashlar::vma_compat
