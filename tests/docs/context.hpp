// Declarations that the manual's snippets assume. The snippets are compiled but not linked.
#pragma once

#define Status int  // as Xlib.h does

#include <ashlar/ashlar.hpp>

#include <array>
#include <cstring>
#include <vector>

extern VkInstance instance;
extern VkPhysicalDevice gpu;
extern VkDevice device;
extern VkCommandBuffer commands;
extern VkBufferCreateInfo buffer_info;
extern VkImageCreateInfo image_info;
extern std::uint32_t graphics_family;
extern std::uint32_t memory_type;
extern std::uint64_t frame;
extern std::uint64_t last_completed_frame;
extern std::array<float, 16> camera;
extern int rock;
extern ashlar::Allocator allocator;
extern struct VmaAllocator_T* vma_allocator;
extern struct VmaAllocation_T* vma_allocation;

using Vertex = std::array<float, 3>;
extern std::vector<Vertex> vertices;
extern const void* data;
extern std::uint64_t data_size;
extern std::uint64_t taken;
extern std::uint32_t transfer_family;
extern VkExtent3D min_image_transfer_granularity;
extern VkCommandBuffer transfer_commands;
extern ashlar::Buffer terrain;
extern ashlar::Image atlas;
extern ashlar::Uploader uploader;
extern ashlar::Readback readback;

struct TextureFile {
    VkImageCreateInfo info;
    std::vector<std::byte> texels;
};
extern std::size_t texture_count;
extern std::vector<std::size_t> visible_textures;

TextureFile load_texture(std::size_t index, bool has_fewer_levels);
void bind_sparse(const VkSparseBufferMemoryBindInfo& binds);
ashlar::Status report(const char* message);
void use(ashlar::SpanId span, std::uint64_t offset);
void draw(VkBuffer mesh, VkImage depth, VkBuffer uniforms);
void create_views(VkImage image);
void record_pass(std::uint32_t pass);
void load_level();
void draw_overlay_row(const char* name, const ashlar::TagUsage& usage);
void drop_mip_levels();
void save_file(const char* path, const char* text);
void update_descriptors(void* owner);
bool is_busy(const ashlar::AllocationView& resource);
void record_copy(const ashlar::AllocationView& source, const ashlar::AllocationView& destination);
void submit_and_wait();
void inspect(const std::byte* bytes, std::uint64_t size);
