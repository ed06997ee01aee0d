// Uses, budget changes and migrations.
#include "fuzz/api/fuzz_driver.hpp"

namespace ashlar::test {

bool FuzzDriver::create_residency() {
    Result<Residency> result = Residency::create(
        allocator_, {.queue_family = get_queue_family(),
                     .headroom = input_.choose_from({0.0625, 0.0, 0.5, 1.0}),
                     .idle_frames = input_.choose_from({1U, 4U}),
                     .context = this,
                     .on_demotion_failed = [](void* context, const AllocationView& resource) {
                         auto& self = *static_cast<FuzzDriver*>(context);
                         TrackedAllocation* item = self.find(resource);
                         require_invariant(item || !self.is_single_threaded(),
                                           "only live resources are reported");
                         if (item && self.input_.choose_one_in(2)) self.destroy_item(*item);
                     }});
    if (!check_success(result.error())) return false;
    residency_ = std::move(*result);
    return true;
}

void FuzzDriver::change_budget() {
    const auto budget = input_.choose_from<std::uint64_t>({UINT64_MAX, 2 * mib, 512 * kib, 128 * kib});
    environment_.simulated->override_budget(
        [budget, &memory = environment_.device->memory](std::uint32_t heap, tools::HeapBudget& reported) {
            if ((memory.memoryHeaps[heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0)
                reported.budget = std::min(reported.budget, budget);
        });
}

void FuzzDriver::migrate_items() {
    // Few of the random options allow a migration.
    if (input_.choose_one_in(3)) {
        options_ = {.movable = true};
        kind_ = input_.choose_biased(0U, {3U}, 3);
        for (int count = 0; count < 8; ++count) create_one();
    }
    for (std::uint32_t count = input_.choose_from({0U, 4U, 32U}); count != 0; --count) {
        if (const TrackedAllocation* item = choose_item()) item->view.mark_used();
    }
    // An allocator has one `Residency`.
    if (timeline_ != 0) return;
    roll_back();
    if (!residency_ && !create_residency()) return;
    if (is_single_threaded() && input_.choose_one_in(4)) change_budget();

    const bool is_tentative = input_.choose_one_in(4);
    if (is_tentative) end_frame();
    const auto on_migrated = [&](const Moved& moved) {
        ++counters.migrations;
        handle_recorded_move(moved);
    };
    if (const TrackedAllocation* item = input_.choose_one_in(3) ? choose_item() : nullptr) {
        const AllocationView view = item->view;
        const MemoryDomain domain = input_.choose_from({MemoryDomain::host, MemoryDomain::device_local});
        if (!check_success(residency_->migrate(queue_.begin(), view, domain, on_migrated).error())) return;
        if (is_single_threaded() && find(view) && !allocator_.memory_types().is_unified())
            require_invariant(((view.memory_flags() & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0) ==
                                  (domain == MemoryDomain::device_local),
                              "migrate leaves the resource in the requested domain");
    } else {
        const MoveLimits limits = choose_limits();
        const Result<MigrationTotals> totals = residency_->step(queue_.begin(), limits, on_migrated);
        if (!check_success(totals.error())) return;
        require_invariant(totals->moves <= limits.max_moves && totals->get_moved_bytes() <= limits.max_bytes,
                          "a step respects max_moves and max_bytes");
    }
    will_roll_back_ = is_tentative;
    is_last_step_residency_ = true;
}

}  // namespace ashlar::test
