// Operation dispatch, frame submission and model checks.
#include "fuzz/api/fuzz_driver.hpp"

#include <ashlar/json_dump.hpp>

#include <algorithm>
#include <functional>

namespace ashlar::test {

FuzzDriver::FuzzDriver(FuzzEnvironment& environment, FuzzInput input, std::uint32_t timeline)
    : environment_(environment),
      allocator_(environment.allocator()),
      input_(input),
      timeline_(timeline),
      queue_(*environment.device),
      maps_all_(input_.choose_one_in(4)) {
    options_.move_despite.mapping = maps_all_;
    if (!is_single_threaded()) return;
    uploader_ = *Uploader::create(allocator_, {.first_stage_size = 4 * kib,
                                               .max_staging_bytes = 256 * kib,
                                               .idle_frames = 3,
                                               .always_stage = input_.choose_one_in(2)});
    readback_ = *Readback::create(allocator_, {.first_stage_size = 4 * kib, .idle_frames = 3});
    if (is_nested()) return;
    if (environment.has_reentry) {
        nested_ = std::make_unique<FuzzDriver>(environment, input_, 1);
        environment.on_callback = std::bind_front(&FuzzDriver::handle_callback, this);
    }
    environment.evict = [this] {
        if (nested_) handle_callback({}, {});
        if (!is_evictable_ || items_.empty()) return false;
        destroy_item(0);
        return true;
    };
}

void FuzzDriver::step() {
    if (!is_single_threaded()) return run_operation();
    if (input_.choose_one_in(6)) environment_.schedule_fault(input_);
    run_operation();
    environment_.end_faults();
    environment_.check();
    check_model();
    if (nested_) run_as_nested([&] { nested_->check_model(); });
}

void FuzzDriver::check_model() {
    for (TrackedAllocation& item : items_) check(item);
    check_aliases();
    check_readbacks();
}

void FuzzDriver::run_operation() {
    // Repeated entries have a higher probability. The last two rows need memory with contents.
    using P = FuzzDriver;
    // clang-format off
    static constexpr std::array operations{
        &P::create_items, &P::create_items, &P::create_items, &P::create_with_vma, &P::destroy_random_items, &P::destroy_random_items,
        &P::defragment, &P::defragment, &P::compact, &P::compact, &P::pass_with_vma, &P::end_frame, &P::end_frame,
        &P::migrate_items, &P::migrate_items,
        &P::map_item, &P::pin_item, &P::rename_item, &P::change_pool, &P::change_vma_pool, &P::run_maintenance,
        &P::create_alias, &P::destroy_alias, &P::bind_resource, &P::unbind_resource, &P::walk_blocks,
        &P::access_on_host, &P::upload_item, &P::upload_item, &P::read_back, &P::grow_buffer};
    // clang-format on
    constexpr std::size_t create_and_destroy_count = 6;
    constexpr std::size_t content_operation_count = 10;
    static constexpr std::array interruptions{&P::map_item,         &P::map_item,    &P::pin_item,
                                              &P::destroy_one_item, &P::upload_item, &P::create_alias,
                                              &P::bind_resource};

    const std::uint64_t operations_before = counters.operations;
    const bool has_moves_in_progress = will_roll_back_ || moves_ || vma_pass_.moveCount != 0;
    if (is_single_threaded() && has_moves_in_progress && find(last_moved_) && input_.choose_one_in(2)) {
        (this->*interruptions[input_.choose_below(interruptions.size())])();
    } else if (!is_single_threaded() && !input_.choose_one_in(4)) {
        (this->*operations[input_.choose_below(create_and_destroy_count)])();
    } else {
        (this->*operations[input_.choose_below(operations.size() -
                                               (is_single_threaded() ? 0 : content_operation_count))])();
    }
    counters.operations = std::max(counters.operations, operations_before + 1);
}

void FuzzDriver::finish() {
    stop_defragmentation();
    if (is_single_threaded()) {
        wait_idle();
        check_model();
    }
    if (nested_) {
        environment_.on_callback = nullptr;
        std::exchange(nested_, nullptr)->finish();
    }
    queue_.wait_idle();
    tickets_.clear();
    growable_ = {};
    uploader_ = {};
    readback_ = {};
    while (!items_.empty()) destroy_item(items_.size() - 1);
    aliases_.clear();
    if (is_single_threaded())
        allocator_.drain();  // a VMA pool must be empty, and an alias retains its parent
    pools_ = {};
    if (vma_pool_) vmaDestroyPool(environment_.vma, vma_pool_);
}

bool FuzzDriver::check_success(Error error) {
    counters.failures += error != Error::none;
    return environment_.check_result(error);
}

bool FuzzDriver::check_success(VkResult result) {
    counters.failures += result < 0;
    return environment_.check_result(result);
}

bool FuzzDriver::is_idle(const TrackedAllocation& item) const {
    return !item.awaits_recording && item.busy_until <= queue_.get_completed_frame();
}

TrackedAllocation* FuzzDriver::choose_item() {
    if (TrackedAllocation* moved = input_.choose_one_in(2) ? find(last_moved_) : nullptr) return moved;
    return items_.empty() ? nullptr : &items_[input_.choose_below(items_.size())];
}

TrackedAllocation* FuzzDriver::find(const AllocationView& view) {
    const auto found = std::ranges::find(items_, view, &TrackedAllocation::view);
    return found == items_.end() ? nullptr : &*found;
}

void FuzzDriver::add_item(TrackedAllocation item) {
    ++counters.operations;
    item.view = item.vma ? native_view(environment_.vma, item.vma) : AllocationView(item.owner());
    if (is_single_threaded()) {
        require_invariant(!has_alias(item.view), "an alias keeps its parent allocated");
        if (!item.vma)
            require_invariant(check_success(item.owner().set_queue_family(get_queue_family()).error()),
                              "set_queue_family succeeds");
        item.memory = item.view.memory();
        item.offset = item.view.offset();
        item.is_persistently_mapped &= (item.view.memory_flags() & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) != 0;
        write_on_device(item);
    }
    constexpr std::size_t max_item_count = 96;
    if (items_.size() == max_item_count) destroy_item(input_.choose_below(max_item_count));
    items_.push_back(std::move(item));
    if (maps_all_) map_once(items_.back());
    // An image is movable only after it is initialized.
    if (is_single_threaded() && items_.back().image && !input_.choose_one_in(4)) upload_to(items_.back());
}

/// Destruction is valid in any state: mapped, pinned, in an open pass, in flight, or with a pending transfer.
void FuzzDriver::destroy_item(std::size_t index) {
    std::swap(items_[index], items_.back());
    TrackedAllocation item = std::move(items_.back());
    items_.pop_back();
    ++counters.operations;
    destroy_bound_resources(item);
    if (item.vma_image) {
        vmaDestroyImage(environment_.vma, item.vma_image, item.vma);
    } else if (item.vma) {
        vmaDestroyBuffer(environment_.vma, item.vma_buffer, item.vma);
    } else if (!is_single_threaded() && index % 4 == 0) {
        environment_.exchange_allocation(std::move(item.owner()));
    }
}

void FuzzDriver::destroy_one_item() {
    if (TrackedAllocation* item = choose_item()) destroy_item(*item);
}

void FuzzDriver::destroy_random_items() {
    for (std::uint32_t count = input_.choose_from({1U, 3U, 8U, 24U}); count != 0 && !items_.empty(); --count)
        destroy_item(input_.choose_below(items_.size()));
}

void FuzzDriver::submit() {
    queue_.submit();
    queue_.begin();
    require_invariant(
        check_success(
            allocator_.advance_timeline(timeline_, queue_.get_recording_frame(), queue_.get_completed_frame())
                .error()),
        "advance_timeline succeeds");
}

void FuzzDriver::end_frame() {
    roll_back();
    if (is_single_threaded()) record_transfers();
    submit();
    if (nested_) run_as_nested([&] { nested_->end_frame(); });
}

void FuzzDriver::wait_idle() {
    end_frame();
    queue_.wait_idle();
}

void FuzzDriver::run_maintenance() {
    switch (input_.choose_below(8)) {
        case 0:
            return allocator_.trim();
        case 1:
            check_success(allocator_.reserve(input_.choose_size(21), choose_options()).error());
            return;
        case 2:
            wait_idle();
            if (!is_single_threaded() || is_nested()) return;
            // No nested operation may record GPU work before the drain.
            if (!nested_) return allocator_.drain();
            return run_as_nested([&] {
                nested_->wait_idle();
                allocator_.drain();
            });
        case 3:
            if (!is_single_threaded()) return;
            uploader_.trim();
            return readback_.trim();
        case 4:
            if (is_single_threaded()) check_success(json_dump(allocator_).error());
            return;
        case 5:
            return vmaSetCurrentFrameIndex(environment_.vma, input_.read_byte());
        default:
            const std::uint32_t heap = input_.choose_below(environment_.device->memory.memoryHeapCount);
            require_invariant(
                allocator_.budget(heap).budget <= environment_.device->memory.memoryHeaps[heap].size,
                "budget <= heap size");
            require_invariant(allocator_.usage().allocations >= items_.size(),
                              "the statistics count every allocation");
    }
}

void FuzzDriver::check(TrackedAllocation& item) {
    const AllocationView& view = item.view;
    require_invariant(view.memory() == item.memory && view.offset() == item.offset,
                      "memory and offset change only in a reported move");
    require_invariant(item.offset % item.alignment == 0, "offset is a multiple of the alignment");
    require_invariant((view.data() != nullptr) == (item.is_persistently_mapped || item.map_count != 0),
                      "data() is non-null exactly while mapped");

    const auto check_binding = [&](auto handle) {
        if (!handle) return;
        const tools::BoundRange bound = environment_.simulated->bound_range(handle);
        require_invariant(
            bound.memory == item.memory && bound.offset == item.offset && bound.size <= view.size(),
            "a resource lies in its allocation");
    };
    check_binding(item.buffer.handle());
    check_binding(item.image.handle());
    std::ranges::for_each(item.bound_buffers, check_binding);
    std::ranges::for_each(item.bound_images, check_binding);

    if (item.image || !is_idle(item)) return;
    for (const ExpectedBytes& expected : item.expected_contents) {
        require_invariant(expected.bytes.empty() || std::equal(expected.bytes.begin(), expected.bytes.end(),
                                                               device_bytes(view) + expected.offset),
                          "contents are intact");
    }
}

FuzzDriver::Counters run_fuzz_input(FuzzInput input, std::uint64_t max_steps) {
    // Leaked if a check throws, since their destructors might crash before the message is printed.
    auto* environment = new FuzzEnvironment(input);
    auto* driver = new FuzzDriver(*environment, input);
    for (; max_steps != 0 && !driver->is_exhausted(); --max_steps) driver->step();
    driver->finish();
    environment->finish();
    const FuzzDriver::Counters counters = driver->counters;
    delete driver;
    delete environment;
    return counters;
}

}  // namespace ashlar::test
