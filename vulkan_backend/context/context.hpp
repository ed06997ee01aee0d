#pragma once

#include "allocator/statistics/inspector.hpp"
#include "base/intrusive_list.hpp"
#include "base/reference_count.hpp"
#include "vulkan_backend/context/epoch_tracker.hpp"
#include "vulkan_backend/context/recreate_info.hpp"
#include "vulkan_backend/context/slice_source.hpp"
#include "vulkan_backend/context/tag_state.hpp"
#include "vulkan_backend/memory/device_memory.hpp"

#include <optional>

namespace ashlar::detail {

/// The implementation of `Allocator`: the allocation policy and the state of one device.
/// resource_lifetime.hpp creates and destroys its records.
class Context {
public:
    static Result<Context*> create(const AllocatorOptions& options);
    Context(const AllocatorOptions& options, const Driver& loaded_driver, const Settings& settings);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    /// Reports and destroys what has leaked, and releases all device memory.
    void shut_down();
    /// Handles that outlive the allocator hold references, so that dropping them reads valid memory.
    void add_reference() { reference_count_.add(); }
    void release_reference();
    bool is_shut_down() const { return is_shut_down_; }

    /// Whether `options` allow a move. The resource's create info may still prevent it.
    bool options_allow_moving(const AllocationOptions& options) const;

    /// Sends a `rename` event unless the record is `initializing`.
    Status set_name(AllocationRecord& record, const char* name);
    /// Whether the copy of the record's last move may still be executing. The caller ensures that the record
    /// cannot move concurrently.
    bool is_in_flight(const AllocationRecord& record) const;
    /// Fails with `moving` if the record is in an open move list or `is_in_flight`.
    Status pin_if_not_moving(AllocationRecord& record);
    /// Dumps and reports list the slices of the registered sources. Unregistering is idempotent.
    void register_slice_source(SliceSource& source);
    void unregister_slice_source(SliceSource& source);
    bool defers_destruction() const {
        return destruction != Destruction::immediate &&
               (destruction == Destruction::deferred || epochs.is_running());
    }
    const HostMemory& get_host() const { return core.settings.host; }

private:
    const std::optional<VkAllocationCallbacks> host_callbacks_;

public:
    const Driver driver;
    EventDispatcher events;
    const Checks checks;
    const bool records_origins;
    /// Hooks, listeners, origins or debug checks are enabled, so each allocation and free takes the slow
    /// path.
    const bool has_observers;
    /// `has_observers`, or a tag exists.
    std::atomic<bool> is_instrumented;
    const Destruction destruction;
    const std::uint32_t default_queue_family;
    /// A bit for each memory type that has `AllocatorOptions::export_types`.
    const std::uint32_t exported_types;
    Core core;
    DeviceMemory memory;
    EpochTracker epochs;
    RecreateInfoPools recreate_infos{core.settings};
    UseTracker uses;
    /// Vulkan has no query for whether a VkImage is disjoint, and binding one whole can crash a driver. So
    /// `bind_image` recognises memory that was sized for one.
    std::atomic<std::uint64_t> last_disjoint_image_size{0};

    /// Guards `slice_sources` and the creation of tags. It is taken before a slice pool's lock.
    Lock registry_lock{true};
    IntrusiveList<SliceSource> slice_sources;
    std::atomic<TagState*> first_tag{nullptr};
    Label untagged_label;  // only with `has_observers`

private:
    bool is_shut_down_ = false;
    AtomicReferenceCount reference_count_;
};

}  // namespace ashlar::detail
