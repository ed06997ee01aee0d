#include "replay/replayer.hpp"

#include "device/allocator_options.hpp"
#include "support/unwrap.hpp"

#include <algorithm>
#include <span>

namespace ashlar::tools {
namespace {

constexpr std::uint32_t frames_in_flight = 2;
/// Twice the largest resource of the bundled traces, so that all of them can move.
constexpr MoveLimits step_limits{.max_bytes = 64 * mib, .max_moves = 1024};
/// A frame ends early after freeing this many bytes. Otherwise deferred destruction would never run in a
/// trace without frames.
constexpr std::uint64_t max_freed_in_frame = 256 * mib;

/// Lowers the limits in `policy` by the memory that `other` has allocated on the same device.
void subtract_usage_from_limits(const Allocator& other, const Device& device, Policy& policy) {
    const std::uint32_t objects =
        std::min(policy.max_memory_objects, device.properties.limits.maxMemoryAllocationCount);
    policy.max_memory_objects =
        static_cast<std::uint32_t>(saturating_sub(objects, other.usage().memory_objects));
    for (std::uint32_t heap = 0; heap < device.memory.memoryHeapCount; ++heap) {
        const std::uint64_t committed_bytes =
            other.usage(other.memory_types().types_in_heap(heap)).committed_bytes();
        std::optional<std::uint64_t>& limit = policy.heap_limits[heap];
        if (committed_bytes != 0)
            limit = saturating_sub(limit.value_or(device.memory.memoryHeaps[heap].size), committed_bytes);
    }
}

std::uint32_t find_largest_device_local_heap(const VkPhysicalDeviceMemoryProperties& memory) {
    const std::span heaps(memory.memoryHeaps, memory.memoryHeapCount);
    const auto largest = std::ranges::max_element(heaps, {}, [](const VkMemoryHeap& heap) {
        return std::pair(heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT, heap.size);
    });
    return static_cast<std::uint32_t>(largest - heaps.begin());
}

}  // namespace

Replayer::Replayer(const Device& device, const ReplayOptions& options)
    : device_(device), factory_(device, allocator_, options.defragment || options.residency) {
    if (options.verify) verifier_.emplace(device);
    if (options.verify || options.defragment || options.residency) queue_.emplace(device, frames_in_flight);
    allocator_ = make_allocator(options);
    if (options.defragment) {
        defragmenter_ = unwrap_result(Defragmenter::create(allocator_, {.queue_family = device.queue_family}),
                                      "creating the defragmenter");
    }
    if (options.residency) {
        residency_ = unwrap_result(Residency::create(allocator_, {.queue_family = device.queue_family}),
                                   "enabling residency");
    }
    begin_frame();
}

Replayer::~Replayer() { device_.vk.vkDeviceWaitIdle(device_.device); }

Allocator Replayer::make_allocator(const ReplayOptions& options) {
    AllocatorOptions allocator_options = make_allocator_options(device_);
    allocator_options.destruction = queue_ ? Destruction::deferred : Destruction::immediate;
    allocator_options.policy = options.policy;
    allocator_options.policy.time_source = frames_only;
    if (options.heap_limit)
        allocator_options.policy.heap_limits[find_largest_device_local_heap(device_.memory)] =
            options.heap_limit;
    if (verifier_)
        subtract_usage_from_limits(verifier_->get_staging().get_allocator(), device_,
                                   allocator_options.policy);
    allocator_options.listeners = {options.listener};
    allocator_options.hooks = {
        .context = this,
        .on_allocate_block =
            [](void* context, const BlockInfo&) {
                auto& self = *static_cast<Replayer*>(context);
                self.report_.peak_memory_objects =
                    std::max(self.report_.peak_memory_objects, ++self.memory_object_count_);
            },
        .on_free_block = [](void* context,
                            const BlockInfo&) { --static_cast<Replayer*>(context)->memory_object_count_; }};
    return unwrap_result(Allocator::create(allocator_options), "creating the allocator");
}

void Replayer::play(const trace::Event& event, std::uint64_t line) {
    ++report_.events;
    is_at_frame_end_ = event.op == trace::Op::frame;
    if (event.op == trace::Op::allocate) allocate(event, line);
    if (event.op == trace::Op::free) free(event);
    if (event.op == trace::Op::use) use(event);
    if (is_at_frame_end_) {
        ++report_.frames;
        sample_usage(by_frame_, 1);
    }
    // A sample costs more than an event, so the sampling interval is 1/1024 of the event count.
    if (!by_frame_.has_live_bytes() && report_.events - sampled_events_ > sampled_events_ / 1024)
        sample_events();
    if (!is_at_frame_end_ && freed_in_frame_ < max_freed_in_frame) return;
    end_frame();
    begin_frame();
}

void Replayer::allocate(const trace::Event& event, std::uint64_t line) {
    ++report_.allocations;
    if (event.slot >= resources_.size()) resources_.resize(event.slot + std::size_t{1});
    Result<Resource> created = factory_.create(event, line);
    if (!created) {
        ++report_.failures[created.error()];
        return;
    }
    const Resource& resource = resources_[event.slot] = std::move(*created);
    driver_live_bytes_ += resource.allocation.size();
    live_bytes_ += event.size;
    report_.peak_live_bytes = std::max(report_.peak_live_bytes, live_bytes_);

    if (verifier_) {
        verifier_->fill(resource);
    } else if (queue_ && resource.allocation.image()) {
        change_layout(device_, queue_->begin(), resource.allocation.image(), VK_IMAGE_LAYOUT_UNDEFINED,
                      steady_layout);
    }
}

void Replayer::free(const trace::Event& event) {
    Resource& resource = resources_[event.slot];
    if (!resource.allocation) return;
    if (verifier_) verifier_->check(resource);
    driver_live_bytes_ -= resource.allocation.size();
    live_bytes_ -= event.size;
    if (queue_) freed_in_frame_ += std::max(resource.allocation.size(), 4 * kib);
    resource.allocation.reset();
}

void Replayer::use(const trace::Event& event) {
    const Allocation& allocation = resources_[event.slot].allocation;
    allocation.mark_used();
    // A resource whose allocation has failed counts as not device-local.
    report_.used_bytes += event.size;
    if ((allocation.memory_flags() & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0)
        report_.device_local_used_bytes += event.size;
}

void Replayer::sample_usage(WasteAccumulator& accumulator, double weight) {
    const Usage usage = allocator_.usage();
    MemorySample sample{.live = driver_live_bytes_,
                        .pending = saturating_sub(usage.live_bytes, driver_live_bytes_),
                        .rounding = usage.rounding_bytes,
                        .holes = usage.hole_bytes,
                        .cached = usage.cached_bytes,
                        .empty_blocks = usage.empty_block_bytes};
    sample.committed = sample.live + sample.pending + sample.get_wasted_bytes();
    accumulator.add_sample(report_.events, sample, weight);
}

/// The sample's weight is the number of events since the previous sample.
void Replayer::sample_events() {
    sample_usage(by_event_, static_cast<double>(report_.events - sampled_events_));
    sampled_events_ = report_.events;
}

void Replayer::begin_frame() {
    if (queue_) queue_->begin();
    const std::uint64_t completed = queue_ ? queue_->get_completed_frame() : frame_;
    unwrap_result(allocator_.advance(++frame_, completed), "advancing the clock");
    freed_in_frame_ = 0;
}

void Replayer::end_frame() {
    // Submit the staging copies first: they use the handles from before the step, and the frame's fence then
    // covers them.
    if (verifier_) verifier_->get_staging().submit();
    if (residency_) {
        const MigrationTotals migrated = unwrap_result(
            residency_->step(queue_->begin(), step_limits, [](const Moved&) {}), "migrating resources");
        report_.moves += migrated.moves;
        report_.moved_bytes += migrated.get_moved_bytes();
        report_.demoted_bytes += migrated.demoted_bytes;
        report_.promoted_bytes += migrated.promoted_bytes;
    }
    if (defragmenter_) {
        const MoveTotals moved = unwrap_result(
            defragmenter_->step(queue_->begin(), step_limits, [](const Moved&) {}), "defragmenting");
        report_.moves += moved.moves;
        report_.moved_bytes += moved.moved_bytes;
    }
    if (queue_) queue_->submit();
}

ReplayReport Replayer::finish() {
    const bool has_nonempty_frame = by_frame_.has_live_bytes();
    if (!has_nonempty_frame) sample_events();
    if (!is_at_frame_end_) sample_usage(by_frame_, 1);
    report_.mean = (has_nonempty_frame ? by_frame_ : by_event_).compute_mean();
    if (verifier_) {
        for (const Resource& resource : resources_) {
            if (resource.allocation) verifier_->check(resource);
        }
        verifier_->get_staging().finish();
        report_.verified_bytes = verifier_->get_verified_bytes();
        report_.corruption = verifier_->get_corruption();
    }
    unwrap_result(allocator_.validate(), "checking the allocator");

    const History history = allocator_.history();
    report_.peak_committed_bytes = history.peak_committed_bytes;
    report_.device_allocations = history.device_allocations;
    report_.spills = history.spills;
    return report_;
}

}  // namespace ashlar::tools
