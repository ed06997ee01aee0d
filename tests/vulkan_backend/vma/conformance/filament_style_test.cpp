// Externally synchronised, with dynamic functions, mapped buffers on unified memory and a staging pool.
#include "transfers.hpp"

#include <map>

namespace ashlar::test {
namespace {

/// Provides CPU_ONLY buffers, recycles them when their frame completes, and destroys them after 3 idle
/// frames.
class StagingPool {
public:
    explicit StagingPool(VmaFixture& fixture) : engine_(fixture) {}

    VkBuffer fill(const Bytes& bytes, std::uint64_t frame) {
        const auto idle = idle_.lower_bound(bytes.size());
        const TestResource staging = idle != idle_.end()
                                         ? idle_.extract(idle).mapped().resource
                                         : engine_.create_buffer(bytes.size(), cpu_only_request);
        void* address = nullptr;
        unwrap_result(vmaMapMemory(engine_, staging.allocation, &address));
        std::memcpy(address, bytes.data(), bytes.size());
        vmaUnmapMemory(engine_, staging.allocation);
        unwrap_result(vmaFlushAllocation(engine_, staging.allocation, 0, bytes.size()));
        busy_.push_back({staging, frame});
        return staging.buffer;
    }

    void collect(std::uint64_t completed) {
        std::erase_if(busy_, [&](const StagingBuffer& staging) {
            if (staging.frame <= completed) idle_.emplace(staging.resource.info.size, staging);
            return staging.frame <= completed;
        });
        std::erase_if(idle_, [&](const auto& entry) {
            const bool is_stale = entry.second.frame + 3 < completed;
            if (is_stale) engine_.destroy(entry.second.resource);
            return is_stale;
        });
    }

private:
    struct StagingBuffer {
        TestResource resource;
        std::uint64_t frame;
    };

    VmaFixture& engine_;
    std::vector<StagingBuffer> busy_;
    std::multimap<VkDeviceSize, StagingBuffer> idle_;
};

}  // namespace

TEST_CASE("Filament-style uploads through mapped memory and a staging pool preserve their data") {
    VmaFixture fixture(generate_device(), [](VmaAllocatorCreateInfo& info) {
        info.flags = VMA_ALLOCATOR_CREATE_EXTERNALLY_SYNCHRONIZED_BIT;
        info.vulkanApiVersion = 0;
    });
    const tools::Device& device = *fixture.device;
    const bool is_unified = device.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    const VmaAllocationCreateInfo request{
        .flags = is_unified ? persistently_mapped | host_sequential_write : 0,
        .usage = VMA_MEMORY_USAGE_AUTO,
        .requiredFlags = device_local};
    StagingPool staging_pool(fixture);
    tools::FrameQueue queue(device);
    std::vector<std::pair<VkBuffer, Bytes>> meshes;
    for (std::uint32_t frame = 1; frame <= 24; ++frame) {
        VkCommandBuffer commands = queue.begin();
        staging_pool.collect(queue.get_completed_frame());
        const Bytes vertices = make_random_bytes(256U << frame % 6, frame);
        const TestResource mesh =
            fixture.create_buffer(vertices.size(), request, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
        REQUIRE((mesh.info.pMappedData != nullptr) == is_unified);
        if (is_unified && frame % 2 == 0) {
            std::memcpy(mesh.info.pMappedData, vertices.data(), vertices.size());
            unwrap_result(vmaFlushAllocation(fixture, mesh.allocation, 0, vertices.size()));
        } else {
            record_copy(device, commands, staging_pool.fill(vertices, frame), mesh.buffer, vertices.size());
        }
        meshes.emplace_back(mesh.buffer, vertices);
        queue.submit();
    }
    queue.wait_idle();
    staging_pool.collect(100);
    CHECK(fixture.get_total_statistics().statistics.allocationCount == meshes.size());
    for (const auto& [buffer, vertices] : meshes)
        CHECK(download(fixture, buffer, vertices.size()) == vertices);
}

}  // namespace ashlar::test
