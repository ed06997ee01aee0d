#pragma once

#include "device/zero_cost_device.hpp"

#include <stdexcept>
#include <string_view>
#include <unordered_map>

namespace ashlar::tools {

/// Forwards to another device, and counts its vkAllocateMemory and vkFreeMemory calls. Vulkan's function
/// pointers carry no context, so only one instance may exist at a time. Not thread-safe.
class MeteredDevice final : public Device {
public:
    explicit MeteredDevice(const Device& inner, MemoryObserver* observer = nullptr,
                           std::uint64_t max_object_count = UINT64_MAX)
        : inner_(inner), observer_(observer), max_object_count_(max_object_count) {
        if (active_) throw std::logic_error("another MeteredDevice exists");
        active_ = this;
        api_version = inner.api_version;
        features = inner.features;
        instance = inner.instance;
        physical_device = inner.physical_device;
        device = inner.device;
        queue_family = inner.queue_family;
        get_instance_proc_addr = find_instance_function;
        load();
    }
    ~MeteredDevice() override { active_ = nullptr; }

    std::vector<std::string> validation_errors() const override { return inner_.validation_errors(); }
    const MemoryCounters& get_counters() const { return counters_; }

private:
    struct MemoryObject {
        VkDeviceSize size;
        MemoryCost cost;
    };

    static VKAPI_ATTR VkResult VKAPI_CALL allocate_memory(VkDevice handle, const VkMemoryAllocateInfo* info,
                                                          const VkAllocationCallbacks* callbacks,
                                                          VkDeviceMemory* out) {
        if (active_->counters_.live_objects() >= active_->max_object_count_) return VK_ERROR_TOO_MANY_OBJECTS;
        const VkResult result = active_->inner_.vk.vkAllocateMemory(handle, info, callbacks, out);
        if (result != VK_SUCCESS) return result;
        const MemoryObject object{info->allocationSize, get_memory_cost(active_->memory, *info)};
        active_->objects_.emplace(*out, object);
        active_->counters_.count_allocation(object.size, object.cost);
        if (active_->observer_) active_->observer_->on_allocate(*out, info->memoryTypeIndex, object.size);
        return result;
    }

    static VKAPI_ATTR void VKAPI_CALL free_memory(VkDevice handle, VkDeviceMemory freed,
                                                  const VkAllocationCallbacks* callbacks) {
        active_->inner_.vk.vkFreeMemory(handle, freed, callbacks);
        const auto node = active_->objects_.extract(freed);
        if (!node) return;
        active_->counters_.count_free(node.mapped().size, node.mapped().cost);
        if (active_->observer_) active_->observer_->on_free(freed);
    }

    static PFN_vkVoidFunction intercept_function(std::string_view function_name,
                                                 PFN_vkVoidFunction original) {
        if (function_name == "vkAllocateMemory") return reinterpret_cast<PFN_vkVoidFunction>(allocate_memory);
        if (function_name == "vkFreeMemory") return reinterpret_cast<PFN_vkVoidFunction>(free_memory);
        if (function_name == "vkGetDeviceProcAddr")
            return reinterpret_cast<PFN_vkVoidFunction>(find_device_function);
        return original;
    }

    static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find_instance_function(VkInstance handle,
                                                                           const char* function_name) {
        return intercept_function(function_name,
                                  active_->inner_.get_instance_proc_addr(handle, function_name));
    }

    static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find_device_function(VkDevice handle,
                                                                         const char* function_name) {
        const auto find = active_->inner_.instance_function<PFN_vkGetDeviceProcAddr>("vkGetDeviceProcAddr");
        return intercept_function(function_name, find(handle, function_name));
    }

    static inline MeteredDevice* active_ = nullptr;
    const Device& inner_;
    MemoryObserver* observer_;
    std::uint64_t max_object_count_;
    MemoryCounters counters_;
    std::unordered_map<VkDeviceMemory, MemoryObject> objects_;
};

}  // namespace ashlar::tools
