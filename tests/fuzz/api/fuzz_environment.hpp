#pragma once

#include "fuzz/api/fuzz_input.hpp"
#include "simulated/simulated_device.hpp"
#include "support/counting_host.hpp"

#include <ashlar/vma.hpp>

#include <atomic>
#include <format>
#include <stdexcept>

namespace ashlar::test {

inline void require_invariant(bool condition, const char* description) {
    if (!condition) throw std::logic_error(std::format("invariant violated: {}", description));
}

/// One allocator, accessible through both interfaces, with its device and host memory.
class FuzzEnvironment {
public:
    /// For one driver on a simulated device. `input` selects the layout and all options.
    explicit FuzzEnvironment(FuzzInput& input);
    /// For several drivers, with default options, no fault injection, and memory without contents.
    FuzzEnvironment(std::unique_ptr<tools::Device> shared_device, std::uint32_t driver_count);
    ~FuzzEnvironment();

    /// Schedules the failure of an upcoming host allocation or Vulkan call, until `end_faults`.
    void schedule_fault(FuzzInput& input);
    void end_faults();
    /// Returns whether a call succeeded. Throws if the scheduled fault cannot explain the error.
    bool check_result(Error error) const;
    bool check_result(VkResult result) const;

    /// Checks the invariants that hold between calls.
    void check() const;
    /// Destroys the allocator and checks for leaks. Requires that every driver has finished.
    void finish();

    /// Stores an allocation for another thread to free, and frees the previously stored one.
    void exchange_allocation(Allocation allocation);

    Allocator& allocator() const { return native_allocator(vma); }

    std::unique_ptr<tools::Device> device;
    tools::SimulatedDevice* simulated = nullptr;  // null if several drivers share the environment
    CountingHost host;
    AllocatorOptions options;
    VmaAllocator vma = nullptr;
    /// The body of the eviction callback.
    std::function<bool()> evict;
    /// Whether callbacks call the library. Timeline 1 is then for the work that they record.
    bool has_reentry = false;
    /// The body of each hook if `has_reentry` is set. An argument that the hook lacks is empty.
    std::function<void(const AllocationView&, const BlockInfo&)> on_callback;
    std::uint64_t reentry_count = 0;

private:
    void choose_options(FuzzInput& input);
    void start();
    void check_blocks() const;
    void check_mappings() const;
    void run_callback(const AllocationView& allocation, const BlockInfo& block) const;
    void check_calls_during_shutdown(const AllocationView& leaked) const;

    VkAllocationCallbacks callbacks_{};
    /// The result that the planned fault causes.
    std::optional<VkResult> fault_;
    bool is_shutting_down_ = false;
    std::atomic<std::int64_t> hooked_allocation_count_{0};
    std::atomic<bool> has_problem_{false};
    std::mutex mutex_;
    Allocation exchanged_allocation_;
};

/// Checks that a request without host access does not call vkMapMemory.
class MappingCheck {
public:
    MappingCheck(const FuzzEnvironment& environment, bool is_mapped)
        : environment_(environment),
          is_enabled_(environment.simulated && !is_mapped && !environment.options.checks.canaries),
          map_count_(is_enabled_ ? get_map_count() : 0),
          reentry_count_(environment.reentry_count) {}

    void verify() const {
        require_invariant(
            !is_enabled_ || environment_.reentry_count != reentry_count_ || get_map_count() == map_count_,
            "an unmapped allocation causes no mapping");
    }

private:
    std::uint64_t get_map_count() const { return environment_.simulated->call_count("vkMapMemory"); }

    const FuzzEnvironment& environment_;
    const bool is_enabled_;
    const std::uint64_t map_count_;
    const std::uint64_t reentry_count_;
};

}  // namespace ashlar::test
