// Fills the function table.
#include "vulkan_backend/device/driver.hpp"

#include <algorithm>

namespace ashlar::detail {
namespace {

Status check_required_functions(const Functions& vk) {
    ASHLAR_REQUIRE_FUNCTION(vk, vkGetPhysicalDeviceMemoryProperties);
    ASHLAR_REQUIRE_FUNCTION(vk, vkAllocateMemory);
    ASHLAR_REQUIRE_FUNCTION(vk, vkFreeMemory);
    ASHLAR_REQUIRE_FUNCTION(vk, vkMapMemory);
    ASHLAR_REQUIRE_FUNCTION(vk, vkUnmapMemory);
    ASHLAR_REQUIRE_FUNCTION(vk, vkFlushMappedMemoryRanges);
    ASHLAR_REQUIRE_FUNCTION(vk, vkInvalidateMappedMemoryRanges);
    ASHLAR_REQUIRE_FUNCTION(vk, vkCreateBuffer);
    ASHLAR_REQUIRE_FUNCTION(vk, vkDestroyBuffer);
    ASHLAR_REQUIRE_FUNCTION(vk, vkCreateImage);
    ASHLAR_REQUIRE_FUNCTION(vk, vkDestroyImage);
    ASHLAR_REQUIRE_FUNCTION(vk, vkGetBufferMemoryRequirements);
    ASHLAR_REQUIRE_FUNCTION(vk, vkGetImageMemoryRequirements);
    ASHLAR_REQUIRE_FUNCTION(vk, vkBindBufferMemory);
    ASHLAR_REQUIRE_FUNCTION(vk, vkBindImageMemory);
    return {};
}

enum class FunctionScope : std::uint8_t { instance, device };

/// Works on untyped pointers, so that its code exists once.
struct FunctionLoader {
    PFN_vkVoidFunction find(FunctionScope scope, const char* name) const {
        if (scope == FunctionScope::device)
            return vk.vkGetDeviceProcAddr ? vk.vkGetDeviceProcAddr(options.device, name) : nullptr;
        const bool can_find = options.get_instance_proc_addr && options.instance;
        return can_find ? options.get_instance_proc_addr(options.instance, name) : nullptr;
    }

    /// `core_name` and `extension_name` are null where they don't apply.
    ASHLAR_NOINLINE PFN_vkVoidFunction resolve(PFN_vkVoidFunction function, FunctionScope scope,
                                               const char* core_name, const char* extension_name) const {
        if (!core_name && !extension_name) return nullptr;
        if (!function && core_name) function = find(scope, core_name);
        // An instance that is older than `api_version` exposes only the extension's name.
        return !function && extension_name ? find(scope, extension_name) : function;
    }

    template <class Function>
    ASHLAR_INLINE void load(Function& function, FunctionScope scope, const char* core_name,
                            const char* extension_name = nullptr) const {
        function = reinterpret_cast<Function>(
            resolve(reinterpret_cast<PFN_vkVoidFunction>(function), scope, core_name, extension_name));
    }

    const AllocatorOptions& options;
    const Functions& vk;
};

}  // namespace

Result<Functions> load_functions(const AllocatorOptions& options, std::uint32_t& api_version) {
    if (!options.physical_device) return make_failure(Error::missing_handle, "physical_device");
    if (!options.device) return make_failure(Error::missing_handle, "device");
    Functions vk = options.functions;
    const FunctionLoader loader{options, vk};
    loader.load(vk.vkGetDeviceProcAddr, FunctionScope::instance, "vkGetDeviceProcAddr");
    loader.load(vk.vkGetPhysicalDeviceProperties, FunctionScope::instance, "vkGetPhysicalDeviceProperties");
    ASHLAR_REQUIRE_FUNCTION(vk, vkGetPhysicalDeviceProperties);

    VkPhysicalDeviceProperties properties{};
    vk.vkGetPhysicalDeviceProperties(options.physical_device, &properties);
    api_version = (std::min)(options.api_version, properties.apiVersion);
    const auto minor_version = static_cast<int>(VK_API_VERSION_MINOR(api_version));
    const Features& features = options.features;

#define ASHLAR_LOAD(name, scope, core_version, has_extension, suffix)                             \
    loader.load(vk.name, FunctionScope::scope, minor_version >= (core_version) ? #name : nullptr, \
                (has_extension) ? #name suffix : nullptr);
    ASHLAR_VULKAN_FUNCTIONS(ASHLAR_LOAD)
#undef ASHLAR_LOAD

    ASHLAR_TRY(check_required_functions(vk));
    if (features.memory_budget) ASHLAR_REQUIRE_FUNCTION(vk, vkGetPhysicalDeviceMemoryProperties2);
    return vk;
}

}  // namespace ashlar::detail
