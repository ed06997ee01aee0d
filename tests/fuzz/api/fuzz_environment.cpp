#include "fuzz/api/fuzz_environment.hpp"

#include "algorithms/algorithms.hpp"
#include "device/allocator_options.hpp"
#include "support/host_callbacks.hpp"

#include <ashlar/json_dump.hpp>

#include <algorithm>
#include <set>

namespace ashlar::test {
namespace {

/// Each error code of the oldest supported headers.
constexpr std::array driver_errors{VK_ERROR_OUT_OF_DEVICE_MEMORY,
                                   VK_ERROR_OUT_OF_HOST_MEMORY,
                                   VK_ERROR_MEMORY_MAP_FAILED,
                                   VK_ERROR_TOO_MANY_OBJECTS,
                                   VK_ERROR_DEVICE_LOST,
                                   VK_ERROR_UNKNOWN,
                                   VK_ERROR_VALIDATION_FAILED_EXT,
                                   VK_ERROR_INVALID_EXTERNAL_HANDLE,
                                   VK_ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS,
                                   VK_ERROR_INITIALIZATION_FAILED,
                                   VK_ERROR_LAYER_NOT_PRESENT,
                                   VK_ERROR_EXTENSION_NOT_PRESENT,
                                   VK_ERROR_FEATURE_NOT_PRESENT,
                                   VK_ERROR_INCOMPATIBLE_DRIVER,
                                   VK_ERROR_FORMAT_NOT_SUPPORTED,
                                   VK_ERROR_FRAGMENTED_POOL,
                                   VK_ERROR_OUT_OF_POOL_MEMORY,
                                   VK_ERROR_FRAGMENTATION,
                                   VK_ERROR_NOT_PERMITTED_KHR,
                                   VK_ERROR_COMPRESSION_EXHAUSTED_EXT,
                                   VK_ERROR_INVALID_DRM_FORMAT_MODIFIER_PLANE_LAYOUT_EXT,
                                   VK_ERROR_SURFACE_LOST_KHR,
                                   VK_ERROR_NATIVE_WINDOW_IN_USE_KHR,
                                   VK_ERROR_OUT_OF_DATE_KHR,
                                   VK_ERROR_INCOMPATIBLE_DISPLAY_KHR,
                                   VK_ERROR_INVALID_SHADER_NV,
                                   VK_ERROR_FULL_SCREEN_EXCLUSIVE_MODE_LOST_EXT,
                                   VK_ERROR_IMAGE_USAGE_NOT_SUPPORTED_KHR,
                                   VK_ERROR_VIDEO_PICTURE_LAYOUT_NOT_SUPPORTED_KHR,
                                   VK_ERROR_VIDEO_PROFILE_OPERATION_NOT_SUPPORTED_KHR,
                                   VK_ERROR_VIDEO_PROFILE_FORMAT_NOT_SUPPORTED_KHR,
                                   VK_ERROR_VIDEO_PROFILE_CODEC_NOT_SUPPORTED_KHR,
                                   VK_ERROR_VIDEO_STD_VERSION_NOT_SUPPORTED_KHR};

Error get_expected_error(VkResult result) {
    // clang-format off
    switch (result) {
        case VK_ERROR_OUT_OF_DEVICE_MEMORY: return Error::out_of_device_memory;
        case VK_ERROR_OUT_OF_HOST_MEMORY: return Error::out_of_host_memory;
        case VK_ERROR_MEMORY_MAP_FAILED: return Error::map_failed;
        case VK_ERROR_TOO_MANY_OBJECTS: return Error::too_many_objects;
        case VK_ERROR_DEVICE_LOST: return Error::device_lost;
        case VK_ERROR_INVALID_EXTERNAL_HANDLE: return Error::invalid_external_handle;
        case VK_ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS: return Error::invalid_capture_address;
        default: return Error::driver_failure;
    }
    // clang-format on
}

std::unique_ptr<tools::SimulatedDevice> choose_device(FuzzInput& input) {
    static const std::vector<tools::DeviceLayout> layouts = [] {
        const char* directory = ASHLAR_SOURCE_DIR "/data/devices";
        std::vector<tools::DeviceLayout> loaded_layouts;
        for (const std::string& name : tools::list_bundled_layouts(directory))
            loaded_layouts.push_back(tools::find_layout(name, directory));
        return loaded_layouts;
    }();
    tools::DeviceLayout layout = layouts[input.choose_below(layouts.size())];
    if (input.choose_one_in(4)) {
        for (VkMemoryHeap& heap : layout.heaps) heap.size = input.choose_from({64 * mib, 16 * mib, 3 * mib});
    }
    tools::SimulatedOptions options;
    options.api_version = input.choose_from({VK_API_VERSION_1_3, VK_API_VERSION_1_1, VK_API_VERSION_1_0});
    options.features.dedicated_allocation = !input.choose_one_in(4);
    options.features.memory_budget = !input.choose_one_in(2);
    options.features.memory_priority = input.choose_one_in(2);
    options.features.maintenance4 = input.choose_one_in(2);
    options.features.protected_memory = input.choose_one_in(4);
    options.buffer_alignment = input.choose_from<VkDeviceSize>({64, 4, 256, 4096});
    options.large_attachment_size = 64 * kib;
    if (options.api_version == VK_API_VERSION_1_3) options.max_buffer_size = 4 * gib;
    return std::make_unique<tools::SimulatedDevice>(std::move(layout), options);
}

FuzzEnvironment& get_environment(void* context) { return *static_cast<FuzzEnvironment*>(context); }

}  // namespace

FuzzEnvironment::FuzzEnvironment(FuzzInput& input) {
    std::unique_ptr<tools::SimulatedDevice> chosen = choose_device(input);
    simulated = chosen.get();
    device = std::move(chosen);
    options = tools::make_allocator_options(*device);
    options.policy.time_source = frames_only;
    choose_options(input);
    start();
}

FuzzEnvironment::FuzzEnvironment(std::unique_ptr<tools::Device> shared_device, std::uint32_t driver_count)
    : device(std::move(shared_device)), options(tools::make_allocator_options(*device)) {
    options.timelines = driver_count;
    start();
}

// After a failed check, the allocator is leaked: its destruction might crash before the message is printed.
FuzzEnvironment::~FuzzEnvironment() { static_cast<void>(exchanged_allocation_.release()); }

void FuzzEnvironment::choose_options(FuzzInput& input) {
    options.destruction =
        input.choose_from({Destruction::immediate, Destruction::deferred, Destruction::once_clocked});
    options.externally_synchronized = input.choose_one_in(4);
    options.map_on_demand = input.choose_one_in(2);
    if (input.choose_one_in(4))
        options.checks = {input.choose_from({64U, 4U, 1000U}), true, input.choose_one_in(2)};

    Policy& policy = options.policy;
    policy.algorithm =
        tools::get_algorithms()[input.choose_one_in(2) ? input.choose_below(tools::get_algorithms().size())
                                                       : 0];
    // Small blocks, so that a few allocations fill several.
    policy.max_block_size = input.choose_from<std::uint64_t>({64 * kib, 256 * kib, 128 * kib, 0, 100000});
    policy.cache_small_ranges = !input.choose_one_in(4);
    policy.max_memory_objects = input.choose_biased(UINT32_MAX, {4U, 24U});
    policy.capture_mode = input.choose_one_in(8);
    for (std::uint32_t heap = 0; heap < device->memory.memoryHeapCount; ++heap) {
        if (input.choose_one_in(6))
            policy.heap_limits[heap] = input.choose_from<std::uint64_t>({mib, 300000, 0});
    }
    if (input.choose_one_in(4)) {
        policy.eviction = {
            this, [](void* self, std::uint32_t, std::uint64_t) { return get_environment(self).evict(); }};
    }
    if (input.choose_one_in(3)) {
        options.hooks.on_allocate = [](void* self, const AllocationView& allocation) {
            ++get_environment(self).hooked_allocation_count_;
            get_environment(self).run_callback(allocation, allocation.block());
        };
        options.hooks.on_free = [](void* self, const AllocationView& allocation) {
            --get_environment(self).hooked_allocation_count_;
            get_environment(self).run_callback(allocation, allocation.block());
        };
    }
    has_reentry = input.choose_one_in(2);
    if (!has_reentry) return;
    options.timelines = 2;
    options.hooks.on_allocate_block = options.hooks.on_free_block = [](void* self, const BlockInfo& block) {
        get_environment(self).run_callback({}, block);
    };
}

void FuzzEnvironment::run_callback(const AllocationView& allocation, const BlockInfo& block) const {
    if (on_callback) on_callback(allocation, block);
}

void FuzzEnvironment::check_calls_during_shutdown(const AllocationView& leaked) const {
    const VkMemoryRequirements requirements{kib, 1, UINT32_MAX};
    const VmaAllocationCreateInfo info{};
    VmaAllocation allocation = nullptr;
    require_invariant(allocator().allocate(requirements).error() == Error::nested_call &&
                          !allocator().reserve(kib) && !allocator().create_pool({}) &&
                          vmaAllocateMemory(vma, &requirements, &info, &allocation, nullptr) < 0,
                      "nothing is created during the shutdown");
    allocator().trim();
    allocator().drain();
    check_blocks();
    require_invariant(json_dump(allocator()) && allocator().usage().live_bytes == leaked.size(),
                      "inspection works during the shutdown");
}

void FuzzEnvironment::start() {
    callbacks_ = make_allocation_callbacks(host);
    options.host_callbacks = &callbacks_;
    options.hooks.context = this;
    options.hooks.on_problem = [](void* self, const char*, const AllocationView& allocation) {
        get_environment(self).has_problem_ = true;
        if (get_environment(self).is_shutting_down_)
            get_environment(self).check_calls_during_shutdown(allocation);
    };
    const VmaVulkanFunctions functions{.vkGetInstanceProcAddr = device->get_instance_proc_addr};
    const VmaAllocatorCreateInfo info{.physicalDevice = device->physical_device,
                                      .device = device->device,
                                      .pAllocationCallbacks = &callbacks_,
                                      .pVulkanFunctions = &functions,
                                      .instance = device->instance,
                                      .vulkanApiVersion = device->api_version};
    const auto override_options = [&](AllocatorOptions& translated) { translated = options; };
    require_invariant(create_vma_allocator(info, override_options, vma) == VK_SUCCESS,
                      "create_vma_allocator succeeds");
}

void FuzzEnvironment::schedule_fault(FuzzInput& input) {
    fault_ = VK_ERROR_OUT_OF_HOST_MEMORY;
    std::uint32_t successes = input.choose_below(input.choose_from({4U, 24U}));
    if (input.choose_one_in(2)) return host.fail_after(successes);

    const auto function = input.choose_from<std::string_view>(
        {"Memory", "vkMapMemory", "vkAllocateMemory", "vkBind", "vkCreateBuffer", "vkCreateImage", "Ranges"});
    std::uint32_t failures = input.choose_from({1U, UINT32_MAX});
    fault_ = driver_errors[input.choose_below(input.choose_one_in(2) ? driver_errors.size() : 4)];
    simulated->fail_when(
        [=](const tools::DriverCall& call) mutable {
            if (!call.function.contains(function) || failures == 0) return false;
            return successes != 0 ? (--successes, false) : (--failures, true);
        },
        *fault_);
}

void FuzzEnvironment::end_faults() {
    if (!std::exchange(fault_, std::nullopt)) return;
    host.stop_failing();
    simulated->fail_when({});
}

bool FuzzEnvironment::check_result(Error error) const {
    const bool needs_fault =
        error == Error::out_of_host_memory || (error >= Error::map_failed && error < Error::not_movable);
    require_invariant(
        needs_fault ? fault_ && error == get_expected_error(*fault_) : error != Error::not_allocated,
        describe(error));
    return error == Error::none;
}

bool FuzzEnvironment::check_result(VkResult result) const {
    constexpr std::array results_without_fault{VK_ERROR_OUT_OF_DEVICE_MEMORY, VK_ERROR_FEATURE_NOT_PRESENT,
                                               VK_ERROR_MEMORY_MAP_FAILED, VK_ERROR_TOO_MANY_OBJECTS,
                                               VK_ERROR_INITIALIZATION_FAILED};
    require_invariant(
        result >= 0 || result == fault_ || std::ranges::count(results_without_fault, result) != 0,
        "a driver's error code reaches the caller unchanged");
    return result >= 0;
}

void FuzzEnvironment::check() const {
    require_invariant(check_result(allocator().validate().error()), "Allocator::validate succeeds");
    require_invariant(!has_problem_, "no leak or damaged canary is reported");
    for (const std::string& message : device->validation_errors()) require_invariant(false, message.c_str());
    check_blocks();
    if (!simulated) return;
    check_mappings();

    const Usage usage = allocator().usage();
    require_invariant(usage.memory_objects == simulated->live().memory,
                      "Usage::memory_objects equals the driver's count");
    require_invariant(usage.memory_objects <= options.policy.max_memory_objects,
                      "memory_objects <= max_memory_objects");
    require_invariant(usage.committed_bytes() == simulated->committed_bytes(),
                      "committed_bytes equals the driver's total");
    for (std::uint32_t heap = 0; heap < device->memory.memoryHeapCount; ++heap) {
        require_invariant(
            simulated->committed_bytes(heap) <= options.policy.heap_limits[heap].value_or(UINT64_MAX),
            "committed bytes <= heap_limits[heap]");
    }
}

void FuzzEnvironment::check_blocks() const {
    BlockInfo block;
    std::uint64_t end = 0;
    bool is_valid = true;
    allocator().walk([&](const BlockInfo& next) { block = next, end = 0; },
                     [&](const AllocationView& next) {
                         is_valid = is_valid && next.memory() == block.memory && next.offset() >= end &&
                                    range_fits(next.offset(), next.size(), block.size);
                         end = next.offset() + next.size();
                     });
    require_invariant(is_valid, "allocations are within their block and disjoint");
}

void FuzzEnvironment::check_mappings() const {
    std::set<VkDeviceMemory> required;
    allocator().walk([](const BlockInfo&) {},
                     [&](const AllocationView& allocation) {
                         if (allocation.data()) required.insert(allocation.memory());
                     });
    for (const tools::MemoryInfo& memory : simulated->memory_objects()) {
        require_invariant(
            required.contains(memory.handle) ? memory.mapped : !memory.mapped || !options.map_on_demand,
            "a block is mapped while an allocation in it is, and with map_on_demand only then");
    }
}

void FuzzEnvironment::finish() {
    exchange_allocation({});
    allocator().drain();
    check();
    require_invariant(allocator().usage().allocations == 0 && hooked_allocation_count_ == 0,
                      "no allocation is left");
    require_invariant(!simulated || !options.map_on_demand || simulated->live().mappings == 0,
                      "no mapping is left");
    allocator().trim();
    require_invariant(allocator().usage().memory_objects == 0, "trimming leaves no block");

    // A leak makes the shutdown call `on_problem`.
    Result<Allocation> leaked =
        has_reentry ? allocator().allocate({kib, 1, UINT32_MAX}) : Error::not_allocated;
    is_shutting_down_ = true;
    vmaDestroyAllocator(vma);
    require_invariant(has_problem_ == static_cast<bool>(leaked), "a leak is reported");
    leaked->reset();
    for (const std::string& message : device->validation_errors()) require_invariant(false, message.c_str());
    require_invariant(!simulated || simulated->live() == tools::LiveObjects{}, "no Vulkan object is left");
    require_invariant(host.get_live_bytes() == 0, "no host memory is left");
}

void FuzzEnvironment::exchange_allocation(Allocation allocation) {
    const std::scoped_lock lock(mutex_);
    std::swap(exchanged_allocation_, allocation);
}

}  // namespace ashlar::test
