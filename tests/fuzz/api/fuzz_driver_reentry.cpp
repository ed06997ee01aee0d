// Calls from hooks, walk visitors and the eviction callback.
#include "fuzz/api/fuzz_driver.hpp"

namespace ashlar::test {

/// The nested driver's model allows one operation at a time.
void FuzzDriver::run_as_nested(FunctionRef<void()> action) {
    if (std::exchange(is_nested_busy_, true)) return;
    action();
    is_nested_busy_ = false;
}

void FuzzDriver::handle_callback(const AllocationView& allocation, const BlockInfo& block) {
    FuzzInput& input = nested_->input_;
    if (!input.choose_one_in(6)) return;
    ++environment_.reentry_count;
    switch (input.choose_below(8)) {
        case 0:
            require_invariant(allocator_.validate().error() != Error::broken_invariant,
                              "the records are valid in a callback");
            return;
        case 1:
            // The interrupted call may be on one of these objects.
            uploader_.trim();
            return readback_.trim();
        case 2:
            if (is_evictable_ && !items_.empty()) destroy_item(0);
            return;
        case 3:
        case 4:
            return run_as_nested([&] { nested_->use_callback_arguments(allocation, block); });
        default:
            run_as_nested([&] {
                ++counters.nested_operations;
                nested_->run_operation();
                nested_->check_model();
            });
    }
}

/// The allocation may be in any state, and the block's pool may be in the middle of its destruction.
void FuzzDriver::use_callback_arguments(const AllocationView& allocation, const BlockInfo& block) {
    const auto check_error = [&](Error error, Error also_allowed) {
        if (error != also_allowed) check_success(error);
    };
    if (allocation) {
        std::byte value{};
        check_success(allocation.read(&value, 1).error());
        if (input_.choose_one_in(2))
            check_error(allocator_.create_buffer_alias(allocation, choose_buffer(4)).error(),
                        Error::not_allocated);
    }
    const AllocationOptions options{.pool = block.pool};
    check_error(input_.choose_one_in(4)
                    ? allocator_.reserve(kib, options).error()
                    : allocator_.allocate({input_.choose_size(16), 1, UINT32_MAX}, options).error(),
                Error::nested_call);
}

void FuzzDriver::walk_blocks() {
    const auto visit = [&](const AllocationView& allocation, const BlockInfo& block) {
        if (environment_.on_callback) environment_.on_callback(allocation, block);
    };
    is_evictable_ = !is_nested() && input_.choose_one_in(2);
    const Error error =
        allocator_.walk([&](const BlockInfo& block) { visit({}, block); },
                        [&](const AllocationView& allocation) { visit(allocation, allocation.block()); });
    is_evictable_ = false;
    check_success(error);
}

}  // namespace ashlar::test
