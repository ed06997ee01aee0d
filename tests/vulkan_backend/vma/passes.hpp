#pragma once

#include "vma_fixture.hpp"

#include <span>

namespace ashlar::test {

using Moves = std::span<VmaDefragmentationMove>;

/// The defragmentation loop of VMA's manual. `on_pass` executes each pass's moves, or changes their
/// operations.
inline VmaDefragmentationStats defragment(VmaAllocator allocator, const VmaDefragmentationInfo& info,
                                          const std::function<void(Moves)>& on_pass) {
    const auto is_incomplete = [](VkResult result) {
        if (result != VK_INCOMPLETE) unwrap_result(result);
        return result == VK_INCOMPLETE;
    };
    VmaDefragmentationContext context = nullptr;
    unwrap_result(vmaBeginDefragmentation(allocator, &info, &context));
    VmaDefragmentationPassMoveInfo pass{};
    try {
        while (is_incomplete(vmaBeginDefragmentationPass(allocator, context, &pass))) {
            on_pass({pass.pMoves, pass.moveCount});
            if (!is_incomplete(vmaEndDefragmentationPass(allocator, context, &pass))) break;
        }
    } catch (...) {
        vmaEndDefragmentation(allocator, context, nullptr);
        throw;
    }
    VmaDefragmentationStats totals{};
    vmaEndDefragmentation(allocator, context, &totals);
    return totals;
}

/// Makes 64 allocations of 64 KiB, and frees three of every four.
inline std::vector<TestResource> allocate_fragmented(VmaFixture& fixture,
                                                     const VmaAllocationCreateInfo& request) {
    std::vector<TestResource> resources(64);
    for (TestResource& resource : resources) resource = fixture.allocate_memory(64 * kib, request);
    std::vector<TestResource> kept;
    for (std::size_t index = 0; index < resources.size(); ++index) {
        if (index % 4 == 3) {
            kept.push_back(resources[index]);
        } else {
            fixture.destroy(resources[index]);
        }
    }
    return kept;
}

}  // namespace ashlar::test
