// A `GrowableBuffer`, with transfers that are pending while it grows.
#include "device/sparse_binds.hpp"
#include "fuzz/api/fuzz_driver.hpp"

#include <algorithm>

namespace ashlar::test {

void FuzzDriver::grow_buffer() {
    // A growth must not be in a command buffer that is discarded.
    roll_back();
    if (!growable_ || input_.choose_one_in(16)) {
        growable_contents_.clear();
        Result<GrowableBuffer> result = GrowableBuffer::create(
            allocator_, {.initial_capacity = input_.choose_size(12),
                         .sparse_capacity = input_.choose_biased<std::uint64_t>(0, {mib, 200001}, 2),
                         .sparse_page_size = input_.choose_size(17),
                         .name = input_.choose_one_in(2) ? "growable" : nullptr});
        // With `Destruction::immediate`, the GPU must have finished with the previous one.
        if (growable_ && environment_.options.destruction == Destruction::immediate) wait_idle();
        growable_ = std::move(*result);
        if (!check_success(result.error())) return;
    }

    const std::uint64_t old_capacity = growable_.get_capacity();
    const std::uint64_t size = std::min(old_capacity + input_.choose_size(14), mib);
    VkBuffer handle = growable_.get_handle();
    const Status status = growable_.reserve(queue_.begin(), size, [&](const Moved& moved) {
        require_invariant(std::exchange(handle, moved.resource.buffer()) == moved.old_buffer,
                          "a growth reports the old handle");
    });
    require_invariant(check_success(status.error()) ? growable_.get_capacity() >= size
                                                    : growable_.get_capacity() == old_capacity,
                      "reserve reaches the size, or changes nothing");
    require_invariant(growable_.get_handle() == handle, "the handle changes only in on_moved");
    counters.growths += growable_.get_capacity() != old_capacity;
    tools::submit_pending_binds(*environment_.device, growable_);

    if (input_.choose_one_in(2) && !growable_contents_.empty()) {
        Result<Ticket> ticket = readback_.read(growable_, 0, growable_contents_.size());
        if (!check_success(ticket.error())) return;
        tickets_.emplace_back(std::move(*ticket), ExpectedBytes{0, growable_contents_});
        is_growable_being_read_ = true;
    } else if (!is_growable_being_read_) {
        write_growable();
    }
}

/// Overwrites or extends the end of the known contents.
void FuzzDriver::write_growable() {
    const std::size_t offset = growable_contents_.size() * input_.choose_from({4U, 3U, 0U}) / 4;
    const std::vector<std::byte> bytes(
        static_cast<std::size_t>(std::min(input_.choose_size(15), growable_.get_capacity() - offset)),
        std::byte{++contents_seed_});
    const Upload upload = uploader_.write(growable_, bytes.data(), bytes.size(), {.offset = offset});
    check_success(upload.error());
    const auto taken = static_cast<std::size_t>(upload.taken);
    growable_contents_.resize(std::max(growable_contents_.size(), offset + taken));
    std::copy_n(bytes.begin(), taken, growable_contents_.begin() + static_cast<std::ptrdiff_t>(offset));
}

}  // namespace ashlar::test
