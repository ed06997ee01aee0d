// A peer over any implementation of VMA 3's interface. ashlar_add_plugin(NAME VMA_HEADER FILE) compiles it,
// and defines ASHLAR_VMA_HEADER and ASHLAR_PLUGIN_NAME.
#define VK_NO_PROTOTYPES
#define VMA_STATIC_VULKAN_FUNCTIONS 0
#define VMA_DYNAMIC_VULKAN_FUNCTIONS 1
#define VMA_IMPLEMENTATION

#include <ashlar/peer.hpp>
#include <ashlar/plugin_descriptor.hpp>

#include <algorithm>
#include <cstdio>  // VMA 3.0 uses snprintf without including it.
#include <vector>

#include ASHLAR_VMA_HEADER

#include "vma_calls.hpp"

namespace ashlar::plugin {
namespace {

class VmaPeer final : public Peer {
public:
    explicit VmaPeer(VmaAllocator allocator) : allocator_(allocator) {}
    ~VmaPeer() override { vmaDestroyAllocator(allocator_); }

    VkResult create_buffer(const VkBufferCreateInfo& info, PeerIntent intent,
                           PeerResource& resource) override {
        return create_resource(vmaCreateBuffer, info, intent, resource.buffer, resource);
    }
    VkResult create_image(const VkImageCreateInfo& info, PeerIntent intent, PeerResource& resource) override {
        return create_resource(vmaCreateImage, info, intent, resource.image, resource);
    }
    void destroy_resource(const PeerResource& resource) override {
        const auto allocation = static_cast<VmaAllocation>(resource.allocation);
        resource.buffer ? vmaDestroyBuffer(allocator_, resource.buffer, allocation)
                        : vmaDestroyImage(allocator_, resource.image, allocation);
    }
    void end_frame() override { vmaSetCurrentFrameIndex(allocator_, ++frame_index_); }

    PeerLocation get_location(const PeerResource& resource) const override {
        VmaAllocationInfo info{};
        vmaGetAllocationInfo(allocator_, static_cast<VmaAllocation>(resource.allocation), &info);
        return {info.deviceMemory, info.offset};
    }

    std::uint64_t get_allocated_bytes() const override {
        std::array<VmaBudget, VK_MAX_MEMORY_HEAPS> heaps{};
        vmaGetHeapBudgets(allocator_, heaps.data());
        std::uint64_t bytes = 0;
        for (const VmaBudget& heap : heaps) bytes += heap.statistics.allocationBytes;
        return bytes;
    }

    VkResult defragment(std::uint64_t& moved_bytes) override {
        const VmaDefragmentationInfo info{};
        VmaDefragmentationContext context = nullptr;
        VkResult result = vmaBeginDefragmentation(allocator_, &info, &context);
        if (result != VK_SUCCESS) return result;
        do {
            VmaDefragmentationPassMoveInfo pass{};
            result = vmaBeginDefragmentationPass(allocator_, context, &pass);
            if (result == VK_INCOMPLETE) result = vmaEndDefragmentationPass(allocator_, context, &pass);
        } while (result == VK_INCOMPLETE);
        VmaDefragmentationStats totals{};
        vmaEndDefragmentation(allocator_, context, &totals);
        moved_bytes = totals.bytesMoved;
        return result;
    }

private:
    template <class Create, class Info, class Handle>
    VkResult create_resource(Create create, const Info& info, PeerIntent intent, Handle& handle,
                             PeerResource& resource) {
        static constexpr auto requests = make_vma_requests();
        VmaAllocation allocation = nullptr;
        const VkResult result = create(allocator_, &info, &requests[static_cast<std::size_t>(intent)],
                                       &handle, &allocation, nullptr);
        resource.allocation = allocation;
        return result;
    }

    VmaAllocator allocator_;
    std::uint32_t frame_index_ = 0;
};

VkResult create_vma_peer(const PeerOptions& options, std::unique_ptr<Peer>& peer) {
    VmaVulkanFunctions functions{};
    functions.vkGetInstanceProcAddr = options.get_instance_proc_addr;
    functions.vkGetDeviceProcAddr = options.get_device_proc_addr;
    VmaAllocatorCreateInfo info{};
    info.flags = to_vma_allocator_flags(options);
    info.physicalDevice = options.physical_device;
    info.device = options.device;
    info.preferredLargeHeapBlockSize = options.max_block_size;
    info.pAllocationCallbacks = options.host_callbacks;
    info.pHeapSizeLimit = options.heap_limits;
    info.pVulkanFunctions = &functions;
    info.instance = options.instance;
    info.vulkanApiVersion =
        std::min<std::uint32_t>(options.api_version, VK_API_VERSION_1_3);  // VMA 3.0's newest
    VmaAllocator allocator = nullptr;
    const VkResult result = vmaCreateAllocator(&info, &allocator);
    if (result == VK_SUCCESS) peer = std::make_unique<VmaPeer>(allocator);
    return result;
}

class VmaPeerBlock final : public VirtualBlock {
public:
    VmaPeerBlock(VmaVirtualBlock block, std::uint32_t slot_count) : block_(block), allocations_(slot_count) {}
    ~VmaPeerBlock() override {
        vmaClearVirtualBlock(block_);
        vmaDestroyVirtualBlock(block_);
    }

    bool allocate(std::uint32_t slot, std::uint64_t size, std::uint64_t alignment) override {
        const VmaVirtualAllocationCreateInfo request{size, alignment};
        return vmaVirtualAllocate(block_, &request, &allocations_[slot], nullptr) == VK_SUCCESS;
    }
    void free(std::uint32_t slot) override { vmaVirtualFree(block_, allocations_[slot]); }

private:
    VmaVirtualBlock block_;
    std::vector<VmaVirtualAllocation> allocations_;
};

std::unique_ptr<VirtualBlock> create_vma_block(std::uint64_t size, std::uint32_t slot_count) {
    const VmaVirtualBlockCreateInfo info{size};
    VmaVirtualBlock block = nullptr;
    if (vmaCreateVirtualBlock(&info, &block) != VK_SUCCESS) return nullptr;
    return std::make_unique<VmaPeerBlock>(block, slot_count);
}

/// VMA's planning time grows faster than the square of the allocation count, to minutes for 100,000.
constexpr std::uint32_t max_defragmented_count = 20'000;
constexpr PeerFactory vma_factory{create_vma_peer, create_vma_block, max_defragmented_count, true};
constexpr Descriptor vma_descriptor{ASHLAR_PLUGIN_VERSION, ASHLAR_PLUGIN_NAME, nullptr, nullptr,
                                    &vma_factory};

}  // namespace
}  // namespace ashlar::plugin

extern "C" const ashlar::plugin::Descriptor* ashlar_get_plugin_descriptor() {
    return &ashlar::plugin::vma_descriptor;
}
