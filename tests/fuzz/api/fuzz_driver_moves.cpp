// Defragmentation through the native interface.
#include "fuzz/api/fuzz_driver.hpp"

#include <algorithm>

namespace ashlar::test {

MoveLimits FuzzDriver::choose_limits() {
    return {input_.choose_biased<std::uint64_t>(UINT64_MAX, {4 * kib, 20 * kib}),
            input_.choose_biased(UINT32_MAX, {1U, 3U}, 2),
            input_.choose_biased<std::uint64_t>(UINT64_MAX, {0})};
}

std::optional<PoolRef> FuzzDriver::choose_scope() {
    if (!input_.choose_one_in(4)) return std::nullopt;
    return pools_[input_.choose_below(pools_.size())];
}

void FuzzDriver::on_moved(TrackedAllocation& item) {
    ++counters.moves;
    last_moved_ = item.view;
    if (!is_single_threaded()) return;
    item.memory = item.view.memory();
    item.offset = item.view.offset();
}

void FuzzDriver::check_may_move(const TrackedAllocation& item) const {
    const bool is_mapped = item.is_persistently_mapped || item.map_count != 0;
    require_invariant(item.is_movable && item.pin_count == 0 && (!is_mapped || item.moves_while_mapped),
                      "a moved allocation is movable, unpinned and unmapped");
    require_invariant(!has_alias(item.view) && item.count_resources() <= 1,
                      "memory with another resource is not moved");
}

void FuzzDriver::handle_recorded_move(const Moved& moved) {
    TrackedAllocation* item = find(moved.resource);
    require_invariant(item || !is_single_threaded(), "only live resources are reported");
    if (!item) return;
    if (is_single_threaded()) check_may_move(*item);
    on_moved(*item);
    item->busy_until = queue_.get_recording_frame();
    if (input_.choose_one_in(16)) destroy_item(*item);
}

void FuzzDriver::defragment() {
    roll_back();
    if (!defragmenter_) {
        Result<Defragmenter> result = Defragmenter::create(
            allocator_, {get_queue_family(), choose_scope(), input_.choose_biased(0.0, {0.125})});
        if (!check_success(result.error())) return;
        defragmenter_ = std::move(*result);
    }
    if (input_.choose_one_in(16))
        return input_.choose_one_in(2) ? stop_defragmentation() : defragmenter_->stop();

    // A step that will be rolled back gets its own command buffer. Other calls run before the roll-back.
    const bool is_tentative = input_.choose_one_in(4);
    if (is_tentative) end_frame();
    const MoveLimits limits = choose_limits();
    const Result<MoveTotals> totals =
        defragmenter_->step(queue_.begin(), limits, [&](const Moved& moved) { handle_recorded_move(moved); });
    if (!check_success(totals.error())) return;
    require_invariant(totals->moves <= limits.max_moves && totals->moved_bytes <= limits.max_bytes,
                      "a step respects max_moves and max_bytes");
    will_roll_back_ = is_tentative;
    is_last_step_residency_ = false;
}

void FuzzDriver::roll_back() {
    if (!std::exchange(will_roll_back_, false)) return;
    queue_.discard();
    const auto on_reverted = [&](const Moved& moved) {
        if (TrackedAllocation* item = find(moved.resource)) on_moved(*item);
    };
    const Status status =
        is_last_step_residency_ ? residency_->roll_back(on_reverted) : defragmenter_->roll_back(on_reverted);
    require_invariant(check_success(status.error()), "a step that was not submitted rolls back");
}

/// Begins a pass, or ends the one that is open.
void FuzzDriver::compact() {
    if (!compactor_) {
        Result<Compactor> result = Compactor::create(allocator_, choose_scope());
        if (!check_success(result.error())) return;
        compactor_ = std::move(*result);
    }
    if (!moves_) {
        const Result<MoveList> moves = compactor_->begin_pass(choose_limits());
        if (!check_success(moves.error())) return;
        moves_ = *moves;
        for (const Move& move : *moves) {
            last_moved_ = move.source;
            const TrackedAllocation* listed = find(move.source);
            require_invariant(!listed || !listed->vma, "a compactor moves no VMA allocation");
            if (listed && is_single_threaded()) check_may_move(*listed);
        }
        if (input_.choose_one_in(2)) return;
    }

    wait_idle();
    std::vector<AllocationView> copied;
    const MoveList moves = *std::exchange(moves_, std::nullopt);
    for (Move& move : moves) {
        TrackedAllocation* item = find(move.source);
        if (!item || input_.choose_one_in(8)) {
            move.skip();
        } else if (input_.choose_one_in(16)) {
            move.destroy(std::move(item->owner()));
            destroy_item(*item);
        } else {
            destroy_bound_resources(*item);
            copy_item(*item, move.destination);
            copied.push_back(move.source);
        }
    }
    submit();
    queue_.wait_idle();
    require_invariant(check_success(compactor_->end_pass().error()), "end_pass succeeds");
    for (const AllocationView& view : copied) {
        TrackedAllocation& item = *find(view);
        require_invariant(
            !is_single_threaded() || view.memory() != item.memory || view.offset() != item.offset,
            "a copied allocation has a new memory or offset");
        on_moved(item);
    }
}

/// Requires an idle GPU.
void FuzzDriver::copy_item(TrackedAllocation& item, const AllocationView& destination) {
    if (!is_single_threaded()) return;
    if (!item.image) {
        std::copy_n(device_bytes(item.view), item.view.size(), device_bytes(destination));
        return;
    }
    const VolkDeviceTable& vk = environment_.device->vk;
    const auto change_layout = [&](VkImage image, VkImageLayout from, VkImageLayout to) {
        const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                           .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                           .oldLayout = from,
                                           .newLayout = to,
                                           .image = image,
                                           .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        constexpr VkPipelineStageFlags all_stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
        vk.vkCmdPipelineBarrier(queue_.begin(), all_stages, all_stages, 0, 0, nullptr, 0, nullptr, 1,
                                &barrier);
    };
    constexpr VkImageLayout steady_layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    constexpr VkImageLayout copy_layout = VK_IMAGE_LAYOUT_GENERAL;
    constexpr VkImageSubresourceLayers layers{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    const VkImageCopy region{layers, {}, layers, {}, item.image_info.extent};
    change_layout(item.image.handle(), steady_layout, copy_layout);
    change_layout(destination.image(), VK_IMAGE_LAYOUT_UNDEFINED, copy_layout);
    vk.vkCmdCopyImage(queue_.begin(), item.image.handle(), copy_layout, destination.image(), copy_layout, 1,
                      &region);
    change_layout(destination.image(), copy_layout, steady_layout);
}

void FuzzDriver::stop_defragmentation() {
    roll_back();
    defragmenter_.reset();
    residency_.reset();
    moves_.reset();
    compactor_.reset();
    stop_vma_passes();
}

}  // namespace ashlar::test
