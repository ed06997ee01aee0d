// Replaces random buffers of a live set on the zero-cost device, for callgrind to count `run_measured_loop`.
//   profiling_instruction_counts native|vma|slice untagged|tagged
#include "device/zero_cost_device.hpp"
#include "drop_in_allocator.hpp"

#include <ashlar/slices.hpp>

#include <algorithm>
#include <cstdio>
#include <random>
#include <string_view>
#include <vector>

namespace {

using namespace ashlar;

constexpr std::size_t live_count = 1000;
constexpr std::size_t step_count = 20000;

struct Step {
    std::size_t index;
    VkBufferCreateInfo info;
};

/// Sizes from 256 B to 8 KiB. These take the shortest path, so any added instruction weighs most.
std::vector<Step> generate_steps() {
    std::mt19937_64 random(1);
    std::vector<Step> steps(step_count);
    for (Step& step : steps) {
        const std::uint64_t min_size = std::uint64_t{256} << (random() % 5);
        step.index = random() % live_count;
        step.info = tools::ZeroCostDevice::make_buffer_info(min_size + random() % min_size, 256);
    }
    return steps;
}

template <class Replace>
[[gnu::noinline]] bool run_measured_loop(const std::vector<Step>& steps, const Replace& replace) {
    for (const Step& step : steps) {
        if (!replace(step)) return false;
    }
    return true;
}

/// The first pass allocates the blocks.
template <class Replace>
bool run_two_passes(const Replace& replace) {
    const std::vector<Step> steps = generate_steps();
    return std::ranges::all_of(steps, replace) && run_measured_loop(steps, replace);
}

template <class Handle, class Create>
bool run_native_steps(const Create& create) {
    std::vector<Handle> handles(live_count);
    return run_two_passes([&](const Step& step) {
        handles[step.index].reset();
        Result<Handle> handle = create(step.info);
        handles[step.index] = std::move(*handle);
        return static_cast<bool>(handle);
    });
}

bool run_vma_steps(VmaAllocator allocator) {
    std::vector<std::pair<VkBuffer, VmaAllocation>> buffers(live_count);
    const VmaAllocationCreateInfo info{.usage = VMA_MEMORY_USAGE_AUTO};
    const bool has_succeeded = run_two_passes([&](const Step& step) {
        auto& [buffer, allocation] = buffers[step.index];
        vmaDestroyBuffer(allocator, buffer, allocation);
        return vmaCreateBuffer(allocator, &step.info, &info, &buffer, &allocation, nullptr) == VK_SUCCESS;
    });
    for (const auto& [buffer, allocation] : buffers) vmaDestroyBuffer(allocator, buffer, allocation);
    return has_succeeded;
}

bool run_interface(VmaAllocator vma_allocator, std::string_view interface_name, bool is_tagged) {
    Allocator& allocator = native_allocator(vma_allocator);
    AllocationOptions options;
    const Tag tag = is_tagged ? *allocator.create_tag("measured") : Tag();
    options.tag = tag;
    if (interface_name == "native")
        return run_native_steps<Buffer>(
            [&](const VkBufferCreateInfo& info) { return allocator.create_buffer(info, options); });
    const TagScope scope(tag);
    if (interface_name == "vma") return run_vma_steps(vma_allocator);
    Result<SlicePool> pool = SlicePool::create(allocator);
    return pool &&
           run_native_steps<Slice>([&](const VkBufferCreateInfo& info) { return pool->allocate(info.size); });
}

}  // namespace

int main(int argument_count, char** arguments) {
    if (argument_count != 3) return 2;
    const tools::ZeroCostDevice device;
    VmaAllocator allocator = test::create_drop_in_allocator(device, [](AllocatorOptions&) {});
    if (!allocator) return 1;
    const bool has_succeeded =
        run_interface(allocator, arguments[1], std::string_view(arguments[2]) == "tagged");
    vmaDestroyAllocator(allocator);
    std::printf("%zu\n", step_count);
    return has_succeeded ? 0 : 1;
}
