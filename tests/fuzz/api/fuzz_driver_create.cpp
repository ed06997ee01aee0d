// Creation of resources and pools through the native interface.
#include "fuzz/api/fuzz_driver.hpp"

#include "algorithms/algorithms.hpp"

namespace ashlar::test {

std::uint64_t FuzzDriver::choose_size() {
    if (!input_.choose_one_in(32))
        return input_.choose_one_in(2) ? input_.choose_size(16) : 8 * kib + input_.choose_size(14);
    if (!input_.choose_one_in(4)) return input_.choose_size(21);
    return input_.choose_from<std::uint64_t>({0, bit(50), max_span_size, UINT64_MAX});
}

VkBufferCreateInfo FuzzDriver::choose_buffer(std::uint64_t size) {
    const auto usage = input_.choose_biased<VkBufferUsageFlags>(
        0, {VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT});
    return {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
            .size = size,
            .usage = usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
}

VkImageCreateInfo FuzzDriver::choose_image() {
    constexpr VkImageUsageFlags texture =
        VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    constexpr VkImageUsageFlags target = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    const VkImageUsageFlags usage =
        input_.choose_biased(texture, {texture | target, target | VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT});
    const bool is_linear = usage == texture && input_.choose_one_in(4);
    return {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
            .imageType = VK_IMAGE_TYPE_2D,
            .format = VK_FORMAT_R8G8B8A8_UNORM,
            .extent = {1 + input_.choose_below(usage == texture ? 64 : 256), 1 + input_.choose_below(96), 1},
            .mipLevels = 1,
            .arrayLayers = 1,
            .samples = VK_SAMPLE_COUNT_1_BIT,
            .tiling = is_linear ? VK_IMAGE_TILING_LINEAR : VK_IMAGE_TILING_OPTIMAL,
            .usage = usage};
}

AllocationOptions FuzzDriver::choose_options() {
    AllocationOptions options;
    options.intent = input_.choose_biased(
        Intent::gpu, {Intent::readback, Intent::upload, Intent::dynamic, Intent::target, Intent::custom}, 2);
    options.movable = !input_.choose_one_in(6);
    options.move_despite.mapping = options.move_despite.device_address = !input_.choose_one_in(3);
    if (input_.choose_one_in(4)) options.pool = pools_[input_.choose_below(pools_.size())];
    if (!input_.choose_one_in(3)) return options;

    options.mapped = input_.choose_one_in(2);
    options.may_alias = input_.choose_one_in(6);
    options.existing_blocks_only = input_.choose_one_in(8);
    options.dedicated =
        input_.choose_biased(Dedicated::automatic, {Dedicated::always, Dedicated::if_required});
    options.over_budget = input_.choose_biased(OverBudget::spill, {OverBudget::fail, OverBudget::exceed});
    options.search =
        input_.choose_biased(Search::quick, {Search::thorough, Search::lowest, Search::upper}, 3);
    options.flags.required = input_.choose_biased<VkMemoryPropertyFlags>(
        0, {VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT, VK_MEMORY_PROPERTY_HOST_CACHED_BIT}, 3);
    options.flags.avoided =
        input_.choose_biased<VkMemoryPropertyFlags>(0, {VK_MEMORY_PROPERTY_HOST_COHERENT_BIT}, 2);
    if (input_.choose_one_in(8)) options.memory_types = input_.read_byte();
    options.priority = input_.choose_biased(default_priority, {0.0F, 1.0F, 2.0F});
    options.min_alignment = input_.choose_biased<std::uint64_t>(1, {128, 4 * kib, 64 * kib, bit(40), 3}, 3);
    options.name = input_.choose_one_in(2) ? "named" : nullptr;
    return options;
}

void FuzzDriver::create_items() {
    if (input_.choose_one_in(2)) kind_ = input_.choose_below(6);
    if (input_.choose_one_in(4)) options_ = choose_options();
    for (std::uint32_t count = input_.choose_from({1U, 2U, 6U, 14U}); count != 0; --count) create_one();
}

void FuzzDriver::create_one() {
    const AllocationOptions& options = options_;
    TrackedAllocation item;
    const MappingCheck mapping_check(environment_, options.mapped || is_for_host(options.intent));
    const auto store_result = [&](auto result, auto& owner) {
        is_evictable_ = false;
        owner = std::move(*result);
        return check_success(result.error());
    };
    item.alignment = options.min_alignment;
    is_evictable_ = kind_ < 5;
    if (kind_ < 3) {
        if (!store_result(allocator_.create_buffer(choose_buffer(choose_size()), options), item.buffer))
            return;
    } else if (kind_ == 3) {
        item.image_info = choose_image();
        if (!store_result(allocator_.create_image(item.image_info, options), item.image)) return;
    } else {
        const VkMemoryRequirements requirements{choose_size(), bit(input_.choose_below(12)), UINT32_MAX};
        item.alignment = std::max(item.alignment, requirements.alignment);
        std::array<Allocation, 3> pages;
        if (kind_ == 4) {
            if (!store_result(allocator_.allocate(requirements, options, ResourceKind::buffer), item.raw))
                return;
        } else if (check_success(allocator_.allocate_pages(requirements, options, pages.data(), 3).error())) {
            item.raw = std::move(pages[1]);
        } else {
            return require_invariant(!pages[0], "a failed allocate_pages returns no page");
        }
    }
    mapping_check.verify();
    item.is_movable = options.movable && !options.may_alias;
    item.is_persistently_mapped = options.mapped || is_for_host(options.intent);
    item.moves_while_mapped = options.move_despite.mapping;
    if (is_single_threaded()) {
        const VkMemoryPropertyFlags expected_flags =
            required_flags(options.intent) | (options.pool.state ? 0 : options.flags.required);
        require_invariant((item.owner().memory_flags() & expected_flags) == expected_flags,
                          "memory has the required flags");
    }
    add_item(std::move(item));
}

void FuzzDriver::change_pool() {
    Pool& pool = pools_[input_.choose_below(pools_.size())];
    if (pool && !input_.choose_one_in(4)) return;
    if (pool) stop_defragmentation();
    pool.reset();
    options_.pool = {};

    PoolOptions options{.memory_type = input_.choose_below(environment_.device->memory.memoryTypeCount)};
    if (input_.choose_one_in(2))
        options.algorithm = tools::get_algorithms()[input_.choose_below(tools::get_algorithms().size())];
    options.block_size = input_.choose_from<std::uint64_t>({64 * kib, 0, 256 * kib, 100001});
    options.min_blocks = input_.choose_biased(0U, {1U, 2U}, 4);
    options.max_blocks = input_.choose_from({UINT32_MAX, 1U, 3U});
    options.min_alignment = input_.choose_biased<std::uint64_t>(1, {512});
    options.name = input_.choose_one_in(4) ? "pool" : nullptr;
    Result<Pool> result = allocator_.create_pool(options);
    if (check_success(result.error())) pool = std::move(*result);
}

}  // namespace ashlar::test
