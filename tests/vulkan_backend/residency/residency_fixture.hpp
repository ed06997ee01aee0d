#pragma once

#include "support/frame_fixture.hpp"

#include <span>

namespace ashlar::test {

inline bool is_device_local(const AllocationView& resource) {
    return has_memory_flags(resource, device_local);
}

template <class Resources>
std::size_t count_device_local(const Resources& resources) {
    return static_cast<std::size_t>(std::ranges::count_if(resources, is_device_local));
}

/// For tests of the policy that move gibibytes.
inline void skip_buffer_copies(AllocatorOptions& options) {
    defer_destruction(options);
    options.functions.vkCmdCopyBuffer = [](VkCommandBuffer, VkBuffer, VkBuffer, std::uint32_t,
                                           const VkBufferCopy*) {};
}

/// A `Residency` and a frame loop on a GPU with one device-local heap, whose budget the test sets.
struct ResidencyFixture : FrameFixture {
    static constexpr auto ignore_moves = [](const Moved&) {};

    explicit ResidencyFixture(std::uint64_t initial_budget,
                              const ConfigureOptions& configure = defer_destruction,
                              const std::string& layout_name = "nvidia-rtx-4060-laptop-rebar")
        : FrameFixture(layout_name, {}, configure) {
        set_budget(initial_budget);
        residency = unwrap_result(Residency::create(allocator, make_options()));
    }

    ResidencyOptions make_options() {
        return {.context = this,
                .on_budget_changed =
                    [](void* self, std::uint32_t heap, const Budget& reported) {
                        if (heap == static_cast<ResidencyFixture*>(self)->device_heap)
                            static_cast<ResidencyFixture*>(self)->reported_budgets.push_back(reported.budget);
                    },
                .on_demotion_failed =
                    [](void* self, const AllocationView& resource) {
                        static_cast<ResidencyFixture*>(self)->failed_demotions.push_back(resource);
                    }};
    }
    void set_budget(std::uint64_t bytes) {
        device.override_budget([this, bytes](std::uint32_t heap, tools::HeapBudget& reported) {
            if (heap == device_heap) reported.budget = bytes;
        });
        allocator.budget(device_heap);
    }
    std::uint64_t get_device_bytes() const { return device.committed_bytes(device_heap); }

    std::vector<Buffer> create_movable_buffers(std::size_t count, std::uint64_t size = mib,
                                               float priority = default_priority) {
        return create_buffers(count, size, {.movable = true, .priority = priority});
    }
    Image create_texture(const VkImageCreateInfo& info, const Bytes& texels) {
        Image image = create_image(info, {.movable = true});
        unwrap_result(uploader.initialize(image, info, texels.data(), texels.size()));
        return image;
    }

    /// One frame. Returns the bytes that it has moved.
    std::uint64_t step() {
        const MigrationTotals moved = unwrap_result(residency.step(commands, limits, ignore_moves));
        REQUIRE(moved.get_moved_bytes() <= limits.max_bytes);
        totals.demoted_bytes += moved.demoted_bytes;
        totals.promoted_bytes += moved.promoted_bytes;
        advance_frame();
        return moved.get_moved_bytes();
    }
    /// Frames in each of which the resources with an index that `is_used` accepts are used.
    template <class Resources, class IsUsed>
    std::uint64_t run_frames(int count, const Resources& resources, const IsUsed& is_used) {
        std::uint64_t moved_bytes = 0;
        for (; count > 0; --count, ++frame) {
            for (std::size_t index = 0; index < resources.size(); ++index) {
                if (is_used(index)) resources[index].mark_used();
            }
            moved_bytes += step();
        }
        return moved_bytes;
    }
    template <class Resources = std::span<const Buffer>>
    std::uint64_t run_frames(int count, const Resources& used_resources = {}) {
        return run_frames(count, used_resources, [](std::size_t) { return true; });
    }
    Error migrate(const AllocationView& resource, MemoryDomain domain) {
        return residency.migrate(commands, resource, domain, ignore_moves).error();
    }

    const std::uint32_t device_heap =
        (device.memory.memoryHeaps[0].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0 ? 0 : 1;
    Residency residency;
    MoveLimits limits{.max_bytes = 4 * mib};
    MigrationTotals totals;
    std::size_t frame = 0;
    std::vector<std::uint64_t> reported_budgets;
    std::vector<AllocationView> failed_demotions;
};

}  // namespace ashlar::test
