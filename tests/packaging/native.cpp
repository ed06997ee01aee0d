#include <ashlar/ashlar.hpp>

#include "gpu.hpp"

int main() {
    const Gpu gpu;
    auto allocator =
        ashlar::Allocator::create({gpu.instance, gpu.physical_device, gpu.device, vkGetInstanceProcAddr});
    require(bool(allocator), "creating the allocator");
    auto buffer = allocator->create_buffer(gpu.staging, {ashlar::Intent::upload});
    require(buffer && buffer->write("stone", 5, 100), "writing a buffer");
    require(buffer->data()[100] == std::byte{'s'}, "reading it back");
}
