#include "simulated/driver.hpp"

#include "simulated/entry_points.hpp"

#include <atomic>
#include <thread>

namespace ashlar::tools::simulated {
namespace {

SimulatedOptions normalize_options(SimulatedOptions options) {
    const std::uint32_t minor = VK_API_VERSION_MINOR(options.api_version);
    if (VK_API_VERSION_MAJOR(options.api_version) != 1 || minor > 4) {
        throw std::invalid_argument("a simulated device's API version must be 1.0 to 1.4");
    }
    for (const VkDeviceSize alignment :
         {options.buffer_alignment, options.descriptor_buffer_alignment, options.min_image_alignment,
          options.max_image_alignment, options.sparse_page_size, options.host_pointer_alignment,
          options.descriptor_heap_alignment}) {
        if (!is_power_of_two(alignment)) {
            throw std::invalid_argument(std::format("the alignment {} is not a power of two", alignment));
        }
    }
    EnabledFeatures& features = options.features;
    features.timeline_semaphore = false;
    if (minor == 0) features.maintenance4 = features.maintenance5 = features.protected_memory = false;
    return options;
}

}  // namespace

Driver::Driver(DeviceLayout device_layout, const SimulatedOptions& device_options)
    : layout(std::move(device_layout)),
      memory_properties(layout.get_memory_properties()),
      options(normalize_options(device_options)) {
    register_physical_device(*this);
    register_memory(*this);
    register_imports(*this);
    register_mapping(*this);
    register_resources(*this);
    register_binding(*this);
    register_command_buffers(*this);
    register_buffer_commands(*this);
    register_image_commands(*this);
    register_barriers(*this);
    register_queue(*this);
}

Resource* Driver::find_resource(Id id) {
    if (Buffer* buffer = find_record(buffers, id)) return buffer;
    return find_record(images, id);
}

Object* Driver::find_nameable_object(Id id) {
    if (Memory* memory = find_record(memories, id)) return memory;
    return find_resource(id);
}

void Driver::set_committed(Memory& memory, VkDeviceSize bytes) {
    committed[memory.info.heap] += bytes - memory.committed;
    memory.committed = bytes;
}

void Driver::run_call_hook(DriverCall call) {
    call.function = function;
    run_unlocked([&, hook = call_hook] {
        if (hook) hook(call);
    });
}

VkResult Driver::inject_failure(DriverCall call) {
    run_call_hook(call);
    call.function = function;
    VkResult result = VK_SUCCESS;
    ++fallible_call_count;
    const bool is_counted =
        calls_until_failure != 0 && (failing_function.empty() || failing_function == function);
    if (is_counted) --calls_until_failure;
    if (is_counted && calls_until_failure == 0) {
        result = failing_call_result;
    } else if (failure_predicate && failure_predicate(call)) {
        result = predicate_result;
    }
    injected_failure_count += result != VK_SUCCESS;
    return result;
}

Id Driver::generate_id() {
    static std::atomic<Id> last = 0;  // Process-wide, so that a handle of another device is invalid.
    return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

std::pair<PFN_vkFreeFunction, void*> Driver::get_callback_identity(const VkAllocationCallbacks* callbacks) {
    if (!callbacks) return {};
    return {callbacks->pfnFree, callbacks->pUserData};
}

void Driver::report_error(std::string_view rule, const std::string& cause) {
    validation_errors.push_back(std::format("{}: {}: {}", format_rule_name(rule), function, cause));
}

void Driver::check_destruction(const Object& object, const VkAllocationCallbacks* callbacks,
                               const DestroyRules& rules) {
    check(!is_pending(object.last_submission), rules.in_use, "submitted work still uses the object \"{}\"",
          object.name);
    check(object.callbacks == get_callback_identity(callbacks),
          object.callbacks.first ? rules.other_callbacks : rules.unexpected_callbacks,
          "the allocation callbacks differ from those at its creation");
}

MemoryAccessGuard::MemoryAccessGuard(Driver& driver, std::vector<VkDeviceMemory> handles, Access access)
    : driver_(driver), handles_(std::move(handles)), exclusive_(access == Access::exclusive) {
    for (VkDeviceMemory handle : handles_) {
        Memory* memory = find_record(driver.memories, handle);
        if (!memory) continue;
        driver.check((exclusive_ ? memory->active_call_count : memory->active_exclusive_call_count) == 0,
                     "external-synchronization", "a map, unmap or free overlaps another call on memory {:#x}",
                     to_id(handle));
        ++memory->active_call_count;
        memory->active_exclusive_call_count += exclusive_;
        if (!description.heap) description = {{}, memory->info.type, memory->info.heap, memory->info.size};
    }
    // Yield to widen the race window: these calls are slow on a real driver.
    if (exclusive_) driver.run_unlocked(std::this_thread::yield);
}

MemoryAccessGuard::~MemoryAccessGuard() {
    for (VkDeviceMemory handle : handles_) {
        if (Memory* memory = find_record(driver_.memories, handle)) {
            --memory->active_call_count;
            memory->active_exclusive_call_count -= exclusive_;
        }
    }
}

}  // namespace ashlar::tools::simulated
