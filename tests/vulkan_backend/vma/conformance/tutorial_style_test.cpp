// The legacy usages: GPU_ONLY resources filled through staging, and uniforms that are never flushed.
#include "transfers.hpp"

namespace ashlar::test {

TEST_CASE("legacy usages with staging uploads and unflushed uniforms preserve their data") {
    VmaFixture fixture(generate_device());
    const tools::Device& device = *fixture.device;
    // Such programs rely on the first host-visible type being coherent. On an Adreno 830 it is not.
    const VkMemoryType* first_mappable_type = device.memory.memoryTypes;
    while (!(first_mappable_type->propertyFlags & host_visible)) ++first_mappable_type;
    const bool needs_flush = !(first_mappable_type->propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    const auto write = [&](const TestResource& resource, const Bytes& bytes) {
        void* address = nullptr;
        unwrap_result(vmaMapMemory(fixture, resource.allocation, &address));
        std::memcpy(address, bytes.data(), bytes.size());
        if (needs_flush) unwrap_result(vmaFlushAllocation(fixture, resource.allocation, 0, VK_WHOLE_SIZE));
        vmaUnmapMemory(fixture, resource.allocation);
    };
    const auto upload_through_staging = [&](const Bytes& bytes, const auto& record) {
        const TestResource staging = fixture.create_buffer(bytes.size(), cpu_only_request);
        write(staging, bytes);
        run_commands(device, [&](VkCommandBuffer commands) { record(commands, staging.buffer); });
        fixture.destroy(staging);
    };

    const Bytes vertices = make_random_bytes(36000, 1);
    const TestResource mesh =
        fixture.create_buffer(vertices.size(), gpu_only_request, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    upload_through_staging(vertices, [&](VkCommandBuffer commands, VkBuffer staging) {
        record_copy(device, commands, staging, mesh.buffer, vertices.size());
    });
    Texture texture{128};
    const Bytes texels = make_random_bytes(texture.size(), 2);
    texture.image = fixture.create_image(texture.make_create_info()).image;
    upload_through_staging(texels, [&](VkCommandBuffer commands, VkBuffer staging) {
        texture.record_fill(device, commands, staging);
    });

    VkImageCreateInfo depth_info = make_image_info(800, 600, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    depth_info.format = VK_FORMAT_D32_SFLOAT;
    const TestResource uniforms = fixture.create_buffer(192, {.usage = VMA_MEMORY_USAGE_CPU_TO_GPU},
                                                        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    for (std::uint32_t frame = 0; frame < 4; ++frame) {
        depth_info.extent.width += 100;  // simulates a window resize
        const TestResource depth = fixture.create_image(
            depth_info, {.usage = VMA_MEMORY_USAGE_GPU_ONLY, .requiredFlags = device_local});
        const Bytes camera = make_random_bytes(192, frame);
        write(uniforms, camera);
        CHECK(download(fixture, uniforms.buffer, camera.size()) == camera);
        fixture.destroy(depth);
    }
    CHECK(fixture.has_memory_flags(mesh, device_local));
    CHECK(download(fixture, mesh.buffer, vertices.size()) == vertices);
    CHECK(texture.read(fixture) == texels);
}

}  // namespace ashlar::test
