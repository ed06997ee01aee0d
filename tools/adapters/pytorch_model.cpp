#include "adapters/pytorch_model.hpp"

#include "replay/resource.hpp"

#include <ashlar/memory_types.hpp>

#include <list>
#include <map>
#include <set>
#include <tuple>

namespace ashlar::tools {
namespace pytorch {
namespace {

constexpr std::uint64_t size_granularity = 512;
constexpr std::uint64_t max_small_size = mib;

std::uint64_t compute_segment_size(std::uint64_t size) {
    return size <= max_small_size ? 2 * mib : size < 10 * mib ? 20 * mib : align_up(size, 2 * mib);
}

/// The memory type, whether it holds optimal images, and whether it holds small requests.
using PoolKey = std::tuple<std::uint32_t, bool, bool>;

struct Block {
    PoolKey pool;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    std::uint64_t segment_index = 0;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::uint64_t padding = 0;  ///< Before the resource, for an alignment above `size_granularity`.
    bool is_free = true;
    std::list<Block>::iterator position;
};

/// By pool, size and address. CUDA gives a later segment a lower address.
struct BestFitOrder {
    bool operator()(const Block* lhs, const Block* rhs) const {
        return std::tie(lhs->pool, lhs->size, rhs->segment_index, lhs->offset) <
               std::tie(rhs->pool, rhs->size, lhs->segment_index, rhs->offset);
    }
};

#define ASHLAR_DEVICE_FUNCTION(name) \
    const PFN_##name name =          \
        reinterpret_cast<PFN_##name>(options_.get_device_proc_addr(options_.device, #name))

class CachingAllocator final : public plugin::Peer {
public:
    CachingAllocator(const plugin::PeerOptions& options, const MemoryTypes& types)
        : options_(options), types_(types) {}
    ~CachingAllocator() override { release_free_segments(); }

    VkResult create_buffer(const VkBufferCreateInfo& info, plugin::PeerIntent intent,
                           plugin::PeerResource& resource) override {
        if (const VkResult result = vkCreateBuffer(options_.device, &info, nullptr, &resource.buffer))
            return result;
        VkMemoryRequirements requirements{};
        vkGetBufferMemoryRequirements(options_.device, resource.buffer, &requirements);
        return allocate_and_bind(resource, requirements, intent, ResourceKind::buffer);
    }

    VkResult create_image(const VkImageCreateInfo& info, plugin::PeerIntent intent,
                          plugin::PeerResource& resource) override {
        if (const VkResult result = vkCreateImage(options_.device, &info, nullptr, &resource.image))
            return result;
        VkMemoryRequirements requirements{};
        vkGetImageMemoryRequirements(options_.device, resource.image, &requirements);
        const bool is_optimal = info.tiling == VK_IMAGE_TILING_OPTIMAL;
        return allocate_and_bind(resource, requirements, intent,
                                 is_optimal ? ResourceKind::optimal_image : ResourceKind::linear_image);
    }

    void destroy_resource(const plugin::PeerResource& resource) override {
        resource.buffer ? vkDestroyBuffer(options_.device, resource.buffer, nullptr)
                        : vkDestroyImage(options_.device, resource.image, nullptr);
        if (resource) free_block(static_cast<Block*>(resource.allocation)->position);
    }

    plugin::PeerLocation get_location(const plugin::PeerResource& resource) const override {
        const Block& block = *static_cast<const Block*>(resource.allocation);
        return {block.memory, block.offset + block.padding};
    }
    std::uint64_t get_allocated_bytes() const override { return allocated_bytes_; }

private:
    using Position = std::list<Block>::iterator;

    VkResult allocate_and_bind(plugin::PeerResource& resource, const VkMemoryRequirements& requirements,
                               plugin::PeerIntent intent, ResourceKind kind) {
        const Candidates candidates =
            types_.rank(types_.preference(to_library_intent(static_cast<trace::Intent>(intent)), kind),
                        requirements.memoryTypeBits);
        const std::uint64_t size = align_up(requirements.size, size_granularity);
        const PoolKey pool{candidates.types[0], kind == ResourceKind::optimal_image, size <= max_small_size};
        VkResult result = candidates.count != 0
                              ? allocate_block(pool, size, requirements.alignment, resource.allocation)
                              : VK_ERROR_FEATURE_NOT_PRESENT;
        if (result == VK_SUCCESS) {
            auto [memory, offset] = get_location(resource);
            result = resource.buffer ? vkBindBufferMemory(options_.device, resource.buffer, memory, offset)
                                     : vkBindImageMemory(options_.device, resource.image, memory, offset);
        }
        if (result != VK_SUCCESS) destroy_resource(std::exchange(resource, {}));
        return result;
    }

    VkResult allocate_block(const PoolKey& pool, std::uint64_t size, std::uint64_t alignment,
                            void*& allocation) {
        Block* block = find_best_fit(pool, size, alignment);
        if (!block) {
            VkResult result = add_segment(pool, compute_segment_size(size));
            if (result != VK_SUCCESS && release_free_segments())
                result = add_segment(pool, compute_segment_size(size));
            if (result != VK_SUCCESS) return result;
            block = &blocks_.back();
        }
        free_blocks_.erase(block);
        block->padding = padding_for(block->offset, alignment);
        const std::uint64_t used_size = block->padding + size;
        const std::uint64_t remainder = block->size - used_size;
        if (remainder > (size <= max_small_size ? 0 : max_small_size)) {
            add_free_block(std::next(block->position),
                           {pool, block->memory, block->segment_index, block->offset + used_size, remainder});
            block->size = used_size;
        }
        block->is_free = false;
        allocated_bytes_ += block->size;
        allocation = block;
        return VK_SUCCESS;
    }

    Block* find_best_fit(const PoolKey& pool, std::uint64_t size, std::uint64_t alignment) {
        Block key{.pool = pool, .segment_index = UINT64_MAX, .size = size};
        for (auto next = free_blocks_.lower_bound(&key); next != free_blocks_.end() && (*next)->pool == pool;
             ++next) {
            if (padding_for((*next)->offset, alignment) + size <= (*next)->size) return *next;
        }
        return nullptr;
    }

    VkResult add_segment(const PoolKey& pool, std::uint64_t size) {
        const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, size,
                                        std::get<0>(pool)};
        if (size > types_.properties().memoryHeaps[types_.heap(info.memoryTypeIndex)].size)
            return VK_ERROR_OUT_OF_DEVICE_MEMORY;
        VkDeviceMemory memory = VK_NULL_HANDLE;
        const VkResult result = vkAllocateMemory(options_.device, &info, nullptr, &memory);
        if (result == VK_SUCCESS) add_free_block(blocks_.end(), {pool, memory, segment_count_++, 0, size});
        return result;
    }

    void add_free_block(Position next, const Block& block) {
        const auto position = blocks_.insert(next, block);
        position->position = position;
        free_blocks_.insert(&*position);
    }

    /// A block at offset 0 starts a segment.
    bool has_next_in_segment(Position block) {
        return std::next(block) != blocks_.end() && std::next(block)->offset != 0;
    }

    void free_block(Position block) {
        allocated_bytes_ -= block->size;
        const auto merge_neighbour = [&](Position neighbour) {
            if (!neighbour->is_free) return;
            free_blocks_.erase(&*neighbour);
            block->offset = std::min(block->offset, neighbour->offset);
            block->size += neighbour->size;
            blocks_.erase(neighbour);
        };
        if (block->offset != 0) merge_neighbour(std::prev(block));
        if (has_next_in_segment(block)) merge_neighbour(std::next(block));
        block->is_free = true;
        free_blocks_.insert(&*block);
    }

    /// Returns whether there was any.
    bool release_free_segments() {
        return std::erase_if(free_blocks_, [&](const Block* block) {
                   if (block->offset != 0 || has_next_in_segment(block->position)) return false;
                   vkFreeMemory(options_.device, block->memory, nullptr);
                   blocks_.erase(block->position);
                   return true;
               }) != 0;
    }

    plugin::PeerOptions options_;
    MemoryTypes types_;
    std::list<Block> blocks_;  ///< By segment and offset.
    std::set<Block*, BestFitOrder> free_blocks_;
    std::uint64_t segment_count_ = 0;
    std::uint64_t allocated_bytes_ = 0;

    // NOLINTBEGIN(readability-identifier-naming): Vulkan defines these names.
    ASHLAR_DEVICE_FUNCTION(vkAllocateMemory);
    ASHLAR_DEVICE_FUNCTION(vkFreeMemory);
    ASHLAR_DEVICE_FUNCTION(vkCreateBuffer);
    ASHLAR_DEVICE_FUNCTION(vkDestroyBuffer);
    ASHLAR_DEVICE_FUNCTION(vkGetBufferMemoryRequirements);
    ASHLAR_DEVICE_FUNCTION(vkBindBufferMemory);
    ASHLAR_DEVICE_FUNCTION(vkCreateImage);
    ASHLAR_DEVICE_FUNCTION(vkDestroyImage);
    ASHLAR_DEVICE_FUNCTION(vkGetImageMemoryRequirements);
    ASHLAR_DEVICE_FUNCTION(vkBindImageMemory);
    // NOLINTEND(readability-identifier-naming)
};
#undef ASHLAR_DEVICE_FUNCTION

VkResult create_caching_allocator(const plugin::PeerOptions& options, std::unique_ptr<plugin::Peer>& peer) {
    VkPhysicalDeviceProperties properties{};
    VkPhysicalDeviceMemoryProperties memory{};
    reinterpret_cast<PFN_vkGetPhysicalDeviceProperties>(options.get_instance_proc_addr(
        options.instance, "vkGetPhysicalDeviceProperties"))(options.physical_device, &properties);
    reinterpret_cast<PFN_vkGetPhysicalDeviceMemoryProperties>(options.get_instance_proc_addr(
        options.instance, "vkGetPhysicalDeviceMemoryProperties"))(options.physical_device, &memory);
    peer = std::make_unique<CachingAllocator>(options, MemoryTypes(memory, properties.deviceType, 0));
    return VK_SUCCESS;
}

}  // namespace
}  // namespace pytorch

const plugin::PeerFactory pytorch_model_factory{pytorch::create_caching_allocator};

}  // namespace ashlar::tools
