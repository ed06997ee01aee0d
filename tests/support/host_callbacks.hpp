#pragma once

#include "support/counting_host.hpp"

#include <vulkan/vulkan_core.h>

namespace ashlar::test {

inline VkAllocationCallbacks make_allocation_callbacks(CountingHost& host) {
    return {.pUserData = &host,
            .pfnAllocation =
                [](void* self, std::size_t size, std::size_t, VkSystemAllocationScope) {
                    return static_cast<CountingHost*>(self)->allocate(size);
                },
            .pfnFree =
                [](void* self, void* memory) {
                    if (memory) static_cast<CountingHost*>(self)->free(memory);
                }};
}

}  // namespace ashlar::test
