#include "simulated/simulated_device.hpp"

#include "simulated/entry_points.hpp"

#include <numeric>
#include <utility>

namespace ashlar::tools {
namespace {

/// Scoped access to the driver under its mutex.
class LockedDriver {
public:
    explicit LockedDriver(const std::unique_ptr<simulated::Driver>& driver)
        : driver_(*driver), lock_(driver->mutex) {}
    simulated::Driver* operator->() const { return &driver_; }

private:
    simulated::Driver& driver_;
    std::scoped_lock<std::recursive_mutex> lock_;
};

template <class Record>
Record& require_record(Record* record) {
    if (!record) throw std::out_of_range("the simulated device has no such live object");
    return *record;
}

}  // namespace

SimulatedDevice::SimulatedDevice(DeviceLayout layout, const SimulatedOptions& options)
    : driver_(std::make_unique<simulated::Driver>(std::move(layout), options)) {
    api_version = options.api_version;
    features = driver_->features;
    get_instance_proc_addr = simulated::get_instance_proc_addr;
    instance = reinterpret_cast<VkInstance>(driver_.get());
    physical_device = reinterpret_cast<VkPhysicalDevice>(driver_.get());
    device = reinterpret_cast<VkDevice>(driver_.get());
    load();
    for (auto& [function, count] : driver_->call_counts) count = 0;
}

SimulatedDevice::~SimulatedDevice() = default;

const DeviceLayout& SimulatedDevice::layout() const { return driver_->layout; }

std::vector<std::string> SimulatedDevice::validation_errors() const {
    return LockedDriver(driver_)->validation_errors;
}

std::vector<std::string> SimulatedDevice::take_validation_errors() {
    return std::exchange(LockedDriver(driver_)->validation_errors, {});
}

std::uint64_t SimulatedDevice::overlap_count() const { return LockedDriver(driver_)->overlap_count; }

void SimulatedDevice::override_requirements(RequirementsHook hook) {
    LockedDriver(driver_)->requirements_hook = std::move(hook);
}

void SimulatedDevice::override_budget(BudgetHook hook) {
    LockedDriver(driver_)->budget_hook = std::move(hook);
}

void SimulatedDevice::fail_nth_call(std::uint64_t n, VkResult result) { fail_nth_call("", n, result); }

void SimulatedDevice::fail_nth_call(std::string_view function, std::uint64_t n, VkResult result) {
    const LockedDriver driver(driver_);
    const auto has_name = [&](const auto& entry) { return entry.function == function; };
    if (!function.empty() && std::ranges::none_of(driver->call_counts, has_name)) {
        throw std::invalid_argument(std::format("the simulated device has no function {}", function));
    }
    driver->failing_function = function;
    driver->calls_until_failure = n;
    driver->failing_call_result = result;
}

void SimulatedDevice::fail_when(CallPredicate predicate, VkResult result) {
    const LockedDriver driver(driver_);
    driver->failure_predicate = std::move(predicate);
    driver->predicate_result = result;
}

void SimulatedDevice::during_call(CallHook hook) { LockedDriver(driver_)->call_hook = std::move(hook); }

void SimulatedDevice::set_commitment(VkDeviceMemory handle, VkDeviceSize bytes) {
    const LockedDriver driver(driver_);
    simulated::Memory& record = require_record(find_record(driver->memories, handle));
    driver->set_committed(record, std::clamp(bytes, record.committed, record.info.size));
}

std::uint64_t SimulatedDevice::call_count(std::string_view function) const {
    const LockedDriver driver(driver_);
    for (const auto& [called, count] : driver->call_counts) {
        if (called == function) return count;
    }
    return 0;
}

std::uint64_t SimulatedDevice::fallible_call_count() const {
    return LockedDriver(driver_)->fallible_call_count;
}

std::uint64_t SimulatedDevice::injected_failure_count() const {
    return LockedDriver(driver_)->injected_failure_count;
}

LiveObjects SimulatedDevice::live() const {
    const LockedDriver driver(driver_);
    return {driver->memories.size(), driver->buffers.size(), driver->images.size(), driver->mapping_count};
}

VkDeviceSize SimulatedDevice::committed_bytes(std::uint32_t heap) const {
    return LockedDriver(driver_)->committed.at(heap);
}

VkDeviceSize SimulatedDevice::committed_bytes() const {
    const LockedDriver driver(driver_);
    return std::accumulate(driver->committed.begin(), driver->committed.end(), VkDeviceSize{0});
}

double SimulatedDevice::driver_microseconds() const { return LockedDriver(driver_)->driver_microseconds; }

MemoryInfo SimulatedDevice::memory_info(VkDeviceMemory handle) const {
    return require_record(find_record(LockedDriver(driver_)->memories, handle)).info;
}

std::byte* SimulatedDevice::device_bytes(VkDeviceMemory handle) const {
    return require_record(find_record(LockedDriver(driver_)->memories, handle)).device_view.data();
}

std::vector<MemoryInfo> SimulatedDevice::memory_objects() const {
    const LockedDriver driver(driver_);
    std::vector<MemoryInfo> objects;
    objects.reserve(driver->memories.size());
    for (const auto& [id, record] : driver->memories) objects.push_back(record.info);
    std::ranges::sort(objects, {}, [](const MemoryInfo& info) { return simulated::to_id(info.handle); });
    return objects;
}

BoundRange SimulatedDevice::get_bound_range(std::uint64_t id, std::uint32_t plane) const {
    return require_record(LockedDriver(driver_)->find_resource(id)).parts.at(plane).bound;
}

std::string SimulatedDevice::get_debug_name(std::uint64_t id) const {
    return require_record(LockedDriver(driver_)->find_nameable_object(id)).name;
}

}  // namespace ashlar::tools
