#pragma once

#include <ashlar/vma.hpp>

#include "vma_fixture.hpp"

namespace ashlar::test {

/// A fixture whose native options `configure` may change. Its blocks age by frames alone.
inline VmaFixture create_configured_fixture(
    const AllocatorFixture::ConfigureOptions& configure = {},
    std::unique_ptr<tools::Device> device = create_simulated_device()) {
    const auto adjust = [&](AllocatorOptions& options) {
        options.policy.time_source = frames_only;
        if (configure) configure(options);
    };
    return VmaFixture(std::move(device), {},
                      [&](const VmaAllocatorCreateInfo* info, VmaAllocator* allocator) {
                          return create_vma_allocator(*info, adjust, *allocator);
                      });
}

}  // namespace ashlar::test
