// The residency policy on the zero-cost device. All metrics but those of the idle step are deterministic.
#include "cases/cases.hpp"
#include "device/allocator_options.hpp"
#include "device/frame_queue.hpp"
#include "device/zero_cost_device.hpp"
#include "harness/timing.hpp"
#include "support/units.hpp"
#include "support/unwrap.hpp"

#include <ashlar/residency.hpp>

#include <format>
#include <list>
#include <numeric>

namespace ashlar::bench {
namespace {

/// A frame loop with two frames in flight, under a budget that may change.
class BudgetedScene {
public:
    explicit BudgetedScene(std::uint64_t initial_budget) {
        budget = initial_budget;
        AllocatorOptions options = make_allocator_options(device_);
        options.policy.time_source = frames_only;
        options.policy.heap_limits[bar_heap] = 0;
        options.features.memory_budget = true;
        options.functions.vkGetPhysicalDeviceMemoryProperties2 =
            [](VkPhysicalDevice, VkPhysicalDeviceMemoryProperties2* properties) {
                static_cast<VkPhysicalDeviceMemoryBudgetPropertiesEXT*>(properties->pNext)
                    ->heapBudget[device_heap] = budget;
            };
        allocator_ = unwrap_result(Allocator::create(options));
        residency_ = unwrap_result(Residency::create(allocator_));
        begin_frame();
    }

    void allocate(const Event& event) {
        resources_.resize(std::max<std::size_t>(resources_.size(), event.slot + 1));
        // An image becomes a buffer of its size and alignment, since this device has no movable images.
        resources_[event.slot] =
            unwrap_result(allocator_.create_buffer(ZeroCostDevice::make_buffer_info(event.size, 256),
                                                   {.movable = true, .min_alignment = event.alignment}));
    }
    void use(const Event& event) {
        resources_[event.slot].mark_used();
        used_bytes += event.size;
        if ((resources_[event.slot].memory_flags() & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) == 0)
            missed_bytes += event.size;
    }
    /// Returns the time of the step.
    double end_frame() {
        VkCommandBuffer commands = queue_.begin();
        const double ns = measure_wall_ns([&] {
            moved_bytes +=
                unwrap_result(residency_.step(commands, limits, [](const Moved&) {})).get_moved_bytes();
        });
        queue_.submit();
        begin_frame();
        return ns;
    }
    void play(const Event& event) {
        if (event.op == Op::allocate) allocate(event);
        if (event.op == Op::use) use(event);
        if (event.op == Op::frame) end_frame();
    }
    std::uint64_t get_usage() const { return allocator_.budget(device_heap).usage; }

    static inline std::uint64_t budget = 0;
    MoveLimits limits{.max_bytes = 64 * mib};
    std::uint64_t used_bytes = 0;
    std::uint64_t missed_bytes = 0;
    std::uint64_t moved_bytes = 0;

private:
    static constexpr std::uint32_t device_heap = 0;
    static constexpr std::uint32_t bar_heap = 2;

    void begin_frame() {
        queue_.begin();
        unwrap_result(allocator_.advance(queue_.get_recording_frame(), queue_.get_completed_frame()));
    }

    ZeroCostDevice device_;
    Allocator allocator_;
    Residency residency_;
    std::vector<Allocation> resources_;
    FrameQueue queue_{device_};
};

double divide(std::uint64_t lhs, std::uint64_t rhs) {
    return static_cast<double>(lhs) / static_cast<double>(rhs);
}

/// The bytes that an LRU of `capacity` bytes promotes and demotes. New resources are resident while they fit.
std::uint64_t compute_lru_moved_bytes(const Trace& trace, std::uint64_t capacity) {
    std::list<Event> resident;  // the least recently used first
    std::vector<std::list<Event>::iterator> entries(trace.slot_count, resident.end());
    std::uint64_t resident_bytes = 0;
    std::uint64_t moved_bytes = 0;
    for (const Event& event : trace.events) {
        if (event.op != Op::use && (event.op != Op::allocate || resident_bytes + event.size > capacity))
            continue;
        if (entries[event.slot] != resident.end()) {
            resident.splice(resident.end(), resident, entries[event.slot]);
            continue;
        }
        entries[event.slot] = resident.insert(resident.end(), event);
        if (event.op == Op::use) moved_bytes += event.size;
        for (resident_bytes += event.size; resident_bytes > capacity; resident.pop_front()) {
            resident_bytes -= resident.front().size;
            moved_bytes += resident.front().size;
            entries[resident.front().slot] = resident.end();
        }
    }
    return moved_bytes;
}

Metrics measure_trace(const Trace& trace, std::uint64_t budget) {
    BudgetedScene scene(budget);
    for (const Event& event : trace.events) scene.play(event);
    return {{"miss_ratio", divide(scene.missed_bytes, scene.used_bytes)},
            {"moved_mib", static_cast<double>(scene.moved_bytes) / mebibyte},
            {"moved_per_lru", divide(scene.moved_bytes, compute_lru_moved_bytes(trace, budget))}};
}

Metrics measure_halving(const Trace& trace, std::uint64_t budget, std::uint64_t max_bytes) {
    BudgetedScene scene(budget);
    scene.limits.max_bytes = max_bytes;
    for (const Event& event : std::span(trace.events).first(trace.warm_up_end)) scene.play(event);
    BudgetedScene::budget = budget / 2;
    const std::uint64_t excess_bytes = scene.get_usage() - budget / 2;
    double step_count = 0;
    for (const Event& event : std::span(trace.events).subspan(trace.warm_up_end)) {
        scene.play(event);
        if (event.op != Op::frame) continue;
        ++step_count;
        if (scene.get_usage() <= budget / 2) break;
    }
    return {{"steps", step_count}, {"steps_per_implied", step_count / divide(excess_bytes, max_bytes)}};
}

Metrics measure_idle_step() {
    constexpr std::uint32_t count = 100'000;
    constexpr std::uint64_t size = 16 * kib;
    BudgetedScene scene(count / 2 * size);
    const auto make_event = [](std::uint32_t slot) {
        return Event{.slot = slot, .size = size, .alignment = 256};
    };
    for (std::uint32_t slot = 0; slot < count; ++slot) scene.allocate(make_event(slot));
    const auto run_frames = [&](std::size_t frame_count) {
        std::vector<double> step_us;
        while (step_us.size() < frame_count) {
            for (std::uint32_t slot = 0; slot < count * 3 / 10; ++slot) scene.use(make_event(slot));
            step_us.push_back(scene.end_frame() / 1000);
        }
        return step_us;
    };
    run_frames(100);
    scene.moved_bytes = 0;
    const std::vector<double> step_us = run_frames(160);
    if (scene.moved_bytes != 0)
        throw std::runtime_error(std::format("the steps moved {} bytes", scene.moved_bytes));
    return {{"mean_us", std::reduce(step_us.begin(), step_us.end()) / static_cast<double>(step_us.size())},
            {"median_us", compute_quantile(step_us, 0.5)}};
}

}  // namespace

void register_residency_cases(Suite& suite) {
    const CaseRegistrar registrar{suite, native_adapter_name};
    for (const std::uint64_t budget_mib : {256U, 1024U}) {
        for (const char* motion : {"sliding", "jumping", "working-set"}) {
            const std::string name = std::format("{}-{}", motion, budget_mib);
            registrar.add("residency/trace/" + name, 1, [&suite, name, budget_mib] {
                return measure_trace(suite.get_trace(name), budget_mib * mib);
            });
        }
    }
    for (const std::uint64_t step_mib : {24U, 64U}) {
        registrar.add(std::format("residency/budget-halves/{}-mib-a-step", step_mib), 1, [&suite, step_mib] {
            return measure_halving(suite.get_trace("sliding-1024"), gib, step_mib * mib);
        });
    }
    registrar.add("residency/idle-step", 3, measure_idle_step);
}

}  // namespace ashlar::bench
