// Host access, mapping, pinning and transfers on existing allocations.
#include "fuzz/api/fuzz_driver.hpp"

#include <algorithm>

namespace ashlar::test {

/// Generates new contents for one end of an allocation, or for a whole image.
ExpectedBytes FuzzDriver::generate_contents(const TrackedAllocation& item, std::size_t end) {
    const std::uint64_t total = item.buffer ? item.buffer.buffer_size() : item.view.size();
    const VkExtent3D& extent = item.image_info.extent;
    const std::uint64_t size =
        item.image ? 4 * extent.width * extent.height : std::min(total / 2, std::uint64_t{40});
    ExpectedBytes expected{end == 0 ? 0 : total - size,
                           std::vector<std::byte>(static_cast<std::size_t>(size))};
    std::uint8_t value = ++contents_seed_;
    std::uint8_t step = 0;
    for (std::byte& byte : expected.bytes)
        byte = std::byte{value = static_cast<std::uint8_t>(value + ++step)};
    return expected;
}

std::byte* FuzzDriver::device_bytes(const AllocationView& view) const {
    return environment_.simulated->device_bytes(view.memory()) + view.offset();
}

/// Simulates a shader write.
void FuzzDriver::write_on_device(TrackedAllocation& item) {
    if (item.image) return;
    for (std::size_t end = 0; end < 2; ++end) {
        const ExpectedBytes& expected = item.expected_contents[end] = generate_contents(item, end);
        std::ranges::copy(expected.bytes, device_bytes(item.view) + expected.offset);
    }
}

void FuzzDriver::access_on_host() {
    TrackedAllocation* item = choose_item();
    if (!item || item->image || !is_idle(*item)) return;
    const std::size_t end = input_.choose_below(2);
    ExpectedBytes& known = item->expected_contents[end];
    ExpectedBytes fresh = generate_contents(*item, end);
    const AllocationView& view = item->view;
    const std::uint64_t size = fresh.bytes.size();
    if (size == 0) return;

    if (input_.choose_one_in(2)) {
        const bool has_read = item->vma
                                  ? check_success(vmaCopyAllocationToMemory(
                                        environment_.vma, item->vma, fresh.offset, fresh.bytes.data(), size))
                                  : check_success(view.read(fresh.bytes.data(), size, fresh.offset).error());
        require_invariant(!has_read || known.bytes.empty() || fresh.bytes == known.bytes,
                          "a host read returns the expected contents");
        return;
    }
    bool has_written = false;
    if (view.data() && input_.choose_one_in(2)) {
        if (!check_success(view.invalidate().error())) return;
        std::ranges::copy(fresh.bytes, view.data() + fresh.offset);
        has_written = check_success(view.flush(fresh.offset, size).error());
    } else if (item->vma) {
        // VMA's copy only writes and flushes, so the rest of each atom must be invalidated first.
        if (!check_success(vmaInvalidateAllocation(environment_.vma, item->vma, 0, VK_WHOLE_SIZE))) return;
        has_written = check_success(
            vmaCopyMemoryToAllocation(environment_.vma, fresh.bytes.data(), item->vma, fresh.offset, size));
    } else {
        has_written = check_success(view.write(fresh.bytes.data(), size, fresh.offset).error());
    }
    known = has_written ? std::move(fresh) : ExpectedBytes{};
}

void FuzzDriver::map_once(TrackedAllocation& item) {
    void* address = nullptr;
    item.map_count += item.vma ? check_success(vmaMapMemory(environment_.vma, item.vma, &address))
                               : check_success(item.owner().map().error());
}

void FuzzDriver::map_item() {
    TrackedAllocation* item = choose_item();
    if (!item) return;
    if (item->map_count == 0 || input_.choose_one_in(3)) {
        map_once(*item);
    } else if (item->vma) {
        vmaUnmapMemory(environment_.vma, item->vma);
        --item->map_count;
    } else {
        item->map_count -= check_success(item->owner().unmap().error());
    }
}

void FuzzDriver::pin_item() {
    TrackedAllocation* item = choose_item();
    if (!item || item->vma) return;
    if (item->image && !is_single_threaded()) {
        check_success(item->image.set_layout(VK_IMAGE_LAYOUT_GENERAL).error());
    } else if (item->pin_count == 0 || input_.choose_one_in(4)) {
        item->pin_count += check_success(item->owner().pin().error());
    } else {
        require_invariant(check_success(item->owner().unpin().error()), "unpin succeeds after pin");
        --item->pin_count;
    }
}

void FuzzDriver::rename_item() {
    TrackedAllocation* item = choose_item();
    if (!item) return;
    const char* name = input_.choose_from<const char*>({"renamed", nullptr});
    if (item->vma) return vmaSetAllocationName(environment_.vma, item->vma, name);
    check_success(item->owner().set_name(name).error());
    if (!item->raw) return;
    const ReleasedAllocation released = item->raw.release();
    item->raw = *allocator_.adopt(released);
    require_invariant(item->raw && !allocator_.adopt(released), "adopt succeeds exactly once after release");
}

void FuzzDriver::upload_item() {
    if (TrackedAllocation* item = choose_item()) upload_to(*item);
}

void FuzzDriver::upload_to(TrackedAllocation& item) {
    if (item.is_being_read || (!item.buffer && !item.image)) return;
    const std::size_t end = item.image ? 0 : input_.choose_below(2);
    ExpectedBytes expected = generate_contents(item, end);
    const std::byte* bytes = expected.bytes.data();
    const std::uint64_t size = expected.bytes.size();
    if (size == 0) return;

    const BufferWrite write_options{.offset = expected.offset,
                                    .is_idle = is_idle(item) && input_.choose_one_in(2)};
    const Upload upload = item.buffer       ? uploader_.write(item.buffer, bytes, size, write_options)
                          : item.has_layout ? uploader_.write(item.image, item.image_info, bytes, size)
                                            : uploader_.initialize(item.image, item.image_info, bytes, size);
    const bool is_whole = check_success(upload.error());
    if (upload.taken == 0) return;
    item.expected_contents[end] = is_whole ? std::move(expected) : ExpectedBytes{};
    item.has_layout = item.has_layout || is_whole;
    item.awaits_recording = true;
}

void FuzzDriver::read_back() {
    TrackedAllocation* item = choose_item();
    if (!item || (!item->buffer && !item->image)) return;
    const ExpectedBytes& expected = item->expected_contents[item->image ? 0 : input_.choose_below(2)];
    if (expected.bytes.empty()) return;
    Result<Ticket> ticket =
        item->buffer
            ? readback_.read(item->buffer, expected.offset, expected.bytes.size())
            : readback_.read(item->image, item->image_info, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    if (!check_success(ticket.error())) return;
    item->awaits_recording = item->is_being_read = true;
    if (!input_.choose_one_in(8)) tickets_.emplace_back(std::move(*ticket), expected);
}

void FuzzDriver::record_transfers() {
    if (!check_success(uploader_.record(queue_.begin()).error())) return;
    const bool has_recorded_all = check_success(readback_.record(queue_.begin()).error());
    if (has_recorded_all) is_growable_being_read_ = false;
    for (TrackedAllocation& item : items_) {
        if (item.awaits_recording) item.busy_until = queue_.get_recording_frame();
        if (has_recorded_all) item.awaits_recording = item.is_being_read = false;
    }
}

void FuzzDriver::check_readbacks() {
    for (; !tickets_.empty() && tickets_.front().first.is_ready(); tickets_.pop_front()) {
        const auto& [ticket, expected] = tickets_.front();
        const Result<const std::byte*> bytes = ticket.data();
        require_invariant(bytes && std::equal(expected.bytes.begin(), expected.bytes.end(), *bytes),
                          "a readback returns the expected contents");
        ++counters.readbacks;
    }
}

}  // namespace ashlar::test
