#pragma once

#include "emulation/checker.hpp"
#include "emulation/emulation.hpp"
#include "emulation/host_cache.hpp"
#include "emulation/resource_traits.hpp"
#include "layer/next_layer.hpp"

#include <functional>
#include <memory>
#include <unordered_map>

namespace ashlar::tools::emulation {

struct DeviceConfiguration {
    EnabledFeatures features;
    DeviceLayout real_layout;
    std::vector<std::uint32_t> backing_types;
};

/// One device's memory objects and resources under the layout's rules. Thread-safe. Report a destruction
/// before forwarding it: the driver may reuse the handle on another thread immediately.
class EmulatedDevice {
public:
    EmulatedDevice(const layer::NextDevice& next_device, ProcessLog& log, DeviceConfiguration configuration);
    /// Reports the live objects as leaks.
    ~EmulatedDevice();  // NOLINT(bugprone-exception-escape): only std::bad_alloc is possible

    VkResult allocate_memory(const VkMemoryAllocateInfo& request, const VkAllocationCallbacks* callbacks,
                             VkDeviceMemory* handle);
    void free_memory(VkDeviceMemory handle, const VkAllocationCallbacks* callbacks);

    /// These call `forward` only for coherent memory. Non-coherent memory stays mapped behind its cache.
    VkResult map_memory(VkDeviceMemory handle, VkDeviceSize offset, VkDeviceSize size, VkMemoryMapFlags flags,
                        void** pointer, const std::function<VkResult()>& forward);
    VkResult unmap_memory(VkDeviceMemory handle, const std::function<VkResult()>& forward);
    /// `call` is `flush_call` or `invalidate_call`.
    void synchronize_ranges(Call call, std::span<const VkMappedMemoryRange> ranges);

    // `type` is VK_OBJECT_TYPE_BUFFER or VK_OBJECT_TYPE_IMAGE.
    void on_create(VkObjectType type, std::uint64_t handle, const ResourceTraits& traits);
    void on_destroy(VkObjectType type, std::uint64_t handle);
    ResourceTraits find_traits(VkObjectType type, std::uint64_t handle);
    /// Defined for VkBindBufferMemoryInfo and VkBindImageMemoryInfo.
    template <class Bind>
    VkResult bind_resources(std::span<const Bind> binds, const std::function<VkResult()>& forward);
    /// Returns false if forwarding the binds could crash the driver.
    bool check_sparse_binds(std::span<const VkBindSparseInfo> batches);

    /// The emulated types that the real types in `real_bits` back.
    std::uint32_t to_emulated_types(std::uint32_t real_bits) const;
    /// Converts the real driver's requirements to the layout's.
    void emulate_requirements(const ResourceTraits& traits, VkMemoryRequirements& requirements);

    void set_debug_name(VkObjectType type, std::uint64_t handle, const char* name);
    /// The process's first swapchain restarts the frame count.
    void on_create_swapchain();
    /// A frame ends with a presentation or, in a process that has created no swapchain, with a submission.
    void on_queue_operation(bool is_presentation);

    const layer::NextDevice& next;
    const DeviceLayout& layout = Emulation::get_singleton().layout;

private:
    struct Memory : TrackedObject, simulated::MemoryState {
        std::unique_ptr<HostCache> cache;  ///< Of a non-coherent type.
    };
    struct Binding {
        Memory* memory;
        simulated::BoundRangeSet::Entry range;  ///< Its owner is the address of the `Resource`.
    };
    struct Resource : TrackedObject {
        ResourceTraits traits;
        std::vector<Binding> bindings;  ///< A disjoint image has one for each plane.
    };
    static Resource& to_resource(std::uint64_t owner) { return *reinterpret_cast<Resource*>(owner); }
    using ResourceMap = std::unordered_map<std::uint64_t, Resource>;

    VkResult allocate_backing(const VkMemoryAllocateInfo& request, const VkAllocationCallbacks* callbacks,
                              Memory& memory) const;

    // The caller of these holds the layer's mutex.
    VkResult reserve_capacity(MemoryInfo& info);
    void release_capacity(const MemoryInfo& info);
    void update_peaks();
    /// Reports a violation if `handle` is not live.
    Memory* find_memory(Checker checker, VkDeviceMemory handle);
    ResourceMap& get_resources(VkObjectType type) {
        return type == VK_OBJECT_TYPE_IMAGE ? images_ : buffers_;
    }
    Resource* find_resource(VkObjectType type, std::uint64_t handle);
    /// Reports a violation if `handle` is not live.
    Resource* find_bind_target(Call call, VkObjectType type, std::uint64_t handle);
    template <class Bind>
    bool check_sparse_resource(VkObjectType type, std::uint64_t handle, std::span<const Bind> binds);
    template <class Bind>
    bool add_binding(const Bind& bind);
    void remove_bindings(Resource& resource);
    void convert_requirements(const ResourceTraits& traits, VkMemoryRequirements& requirements);
    void warn_if_unflushed(Memory& memory, VkDeviceSize begin, VkDeviceSize end, std::string_view event);
    /// `memory`, and its first resources that overlap the range.
    static ObjectList list_objects(Memory& memory, VkDeviceSize begin, VkDeviceSize end);

    ProcessLog& log_;
    ProcessStatistics& statistics_ = log_.statistics;
    const DeviceConfiguration configuration_;

    std::uint64_t object_count_ = 0;  ///< Includes allocations in progress.
    std::unordered_map<VkDeviceMemory, Memory> memories_;
    ResourceMap buffers_;
    ResourceMap images_;
};

}  // namespace ashlar::tools::emulation
