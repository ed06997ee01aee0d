// VMA under a heap limit: what does not fit spills to host memory, and stays there.
#include "adapters/vma_adapter.hpp"
#include "cases/cases.hpp"
#include "scenarios/working_set.hpp"

namespace ashlar::bench {
namespace {

std::array<VkDeviceSize, VK_MAX_MEMORY_HEAPS> make_heap_limits(const LimitedHeap& limited) {
    std::array<VkDeviceSize, VK_MAX_MEMORY_HEAPS> limits{};
    limits.fill(VK_WHOLE_SIZE);
    limits[limited.heap] = working_set_heap_limit;
    return limits;
}

class SpilledBuffers {
public:
    SpilledBuffers(const Device& device, const LimitedHeap& limited)
        : adapter_(device, {}, make_heap_limits(limited).data()),
          request_{.usage = VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE, .memoryTypeBits = limited.memory_types} {}
    SpilledBuffers(const SpilledBuffers&) = delete;
    SpilledBuffers& operator=(const SpilledBuffers&) = delete;
    ~SpilledBuffers() {
        for (VmaAdapter::Resource& buffer : buffers_) adapter_.destroy_buffer(buffer);
    }

    void add(const VkBufferCreateInfo& info) {
        VmaAdapter::Resource& buffer = buffers_.emplace_back();
        check_vma_result(vmaCreateBuffer(adapter_.allocator, &info, &request_, &buffer.buffer,
                                         &buffer.allocation, nullptr));
    }
    VkBuffer get_handle(std::size_t index) const { return buffers_[index].buffer; }
    static void mark_used(std::size_t) {}
    static void begin_frame(const FrameQueue&) {}
    static void step(VkCommandBuffer) {}

private:
    VmaAdapter adapter_;
    const VmaAllocationCreateInfo request_;
    std::vector<VmaAdapter::Resource> buffers_;
};

}  // namespace

void register_vma_residency_cases(const CaseRegistrar& registrar) {
    registrar.add("real-residency/compute-pass", 1,
                  [&suite = registrar.suite] { return measure_working_set<SpilledBuffers>(suite); });
}

}  // namespace ashlar::bench
