#include "vulkan_backend/vma/hooks.hpp"

#include "vulkan_backend/context/report_writer.hpp"

#include <string_view>

namespace ashlar::vma_compat {
namespace {

AllocatorState& to_allocator_state(void* context) { return *static_cast<AllocatorState*>(context); }

/// Forwards an event to the hook that the engine has set for it, if any.
template <auto hook, class... Arguments>
void forward_to_engine(void* context, Arguments... arguments) {
    const Hooks& hooks = to_allocator_state(context).engine_hooks;
    if (hooks.*hook) (hooks.*hook)(hooks.context, arguments...);
}

void on_block_allocated(void* context, const BlockInfo& block) {
    AllocatorState& state = to_allocator_state(context);
    if (const auto notify = state.memory_callbacks.pfnAllocate)
        notify(to_handle(state), block.memory_type, block.memory, block.size,
               state.memory_callbacks.pUserData);
    forward_to_engine<&Hooks::on_allocate_block>(context, block);
}

void on_block_freed(void* context, const BlockInfo& block) {
    AllocatorState& state = to_allocator_state(context);
    forward_to_engine<&Hooks::on_free_block>(context, block);
    if (const auto notify = state.memory_callbacks.pfnFree)
        notify(to_handle(state), block.memory_type, block.memory, block.size,
               state.memory_callbacks.pUserData);
    state.win32_handles.close_handles(block.memory);
}

/// The name, with the tag and origin of the allocation or the description of its leaked slice.
Result<Owned<char>> describe_leak(std::string_view problem, const AllocationView& allocation,
                                  const char* name) {
    detail::ReportWriter description(allocation.context()->get_host());
    if (const std::size_t space = problem.find(' '); space != std::string_view::npos) {
        description.write(problem.substr(space + 1), ", in ", name);  // after "leaked"
    } else {
        description.write(name);
        if (const detail::Label* label = allocation.record()->label) {
            description.write(detail::ReportWriter::TagAndLocation{*label});
            description.write_frame(*label);
        }
    }
    return description.finish();
}

void on_problem_found(void* context, const char* problem, const AllocationView& allocation) {
    forward_to_engine<&Hooks::on_problem>(context, problem, allocation);
    if (std::string_view(problem) == describe(Error::margin_overwritten))
        return ashlar_vma_report_corruption();
    const char* name = allocation.name() ? allocation.name() : "unnamed";
    const Result<Owned<char>> description = describe_leak(problem, allocation, name);
    ashlar_vma_log_leak(allocation.offset(), allocation.size(), allocation.user_data(),
                        description ? description->get() : name);
    // A native handle may outlive its allocator.
    if (!allocation.record()->has_handle) to_allocator_state(context).has_leaked = true;
}

}  // namespace

Hooks make_hooks(AllocatorState& state) {
    Hooks hooks{&state, nullptr, nullptr, on_block_allocated, on_block_freed, on_problem_found};
    // Either of these takes every allocation off the fast path.
    if (state.engine_hooks.on_allocate)
        hooks.on_allocate = forward_to_engine<&Hooks::on_allocate, const AllocationView&>;
    if (state.engine_hooks.on_free) hooks.on_free = forward_to_engine<&Hooks::on_free, const AllocationView&>;
    return hooks;
}

}  // namespace ashlar::vma_compat
