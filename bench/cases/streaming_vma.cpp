// The VMA equivalent of slices, a ring and an uploader: one buffer per request.
#include "adapters/vma_adapter.hpp"
#include "cases/cases.hpp"
#include "scenarios/streaming.hpp"

#include <cstring>

namespace ashlar::bench {
namespace {

/// Buffers that are destroyed together.
class Buffers {
public:
    explicit Buffers(const VmaAdapter& adapter) : adapter_(adapter) {}
    Buffers(const Buffers&) = delete;
    Buffers& operator=(const Buffers&) = delete;
    ~Buffers() { clear(); }

    /// Returns the mapped pointer, or null.
    void* add(VkDeviceSize size, VkBufferUsageFlags usage, trace::Intent intent) {
        const VkBufferCreateInfo info{
            .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
        VmaAdapter::Resource& buffer = all.emplace_back();
        VmaAllocationInfo allocated;
        check_vma_result(vmaCreateBuffer(adapter_.allocator, &info, &adapter_.get_request(intent),
                                         &buffer.buffer, &buffer.allocation, &allocated));
        return allocated.pMappedData;
    }
    void clear() {
        for (VmaAdapter::Resource& buffer : all) adapter_.destroy_buffer(buffer);
        all.clear();
    }

    std::vector<VmaAdapter::Resource> all;

private:
    const VmaAdapter& adapter_;
};

class BufferPerRange {
public:
    explicit BufferPerRange(const Device& device) : adapter_(device) { buffers_.all.resize(live_ranges); }

    void replace(std::size_t index, VkDeviceSize size) {
        adapter_.destroy_buffer(buffers_.all[index]);
        adapter_.create(buffers_.all[index], make_plain_buffer_info(size), trace::Intent::gpu);
    }

private:
    VmaAdapter adapter_;
    Buffers buffers_{adapter_};
};

class BufferPerBlock {
public:
    explicit BufferPerBlock(const Device& device) : adapter_(device) {}

    void* allocate_block() {
        return frames_[slot_].add(uniform_block_bytes, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT,
                                  trace::Intent::dynamic);
    }
    void end_frame() {
        slot_ = 1 - slot_;
        frames_[slot_].clear();
    }

private:
    VmaAdapter adapter_;
    std::array<Buffers, 2> frames_{Buffers(adapter_), Buffers(adapter_)};
    std::size_t slot_ = 0;
};

class BufferPerUpload {
public:
    BufferPerUpload(const Device& device, std::size_t count, VkDeviceSize size)
        : vk_(device.vk), adapter_(device) {
        for (; count > 0; --count) targets_.add(size, make_plain_buffer_info(size).usage, trace::Intent::gpu);
    }

    void upload(VkCommandBuffer commands, std::size_t target, VkDeviceSize offset, const void* data) {
        std::memcpy(staging_.add(small_upload_bytes, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, trace::Intent::upload),
                    data, small_upload_bytes);
        const VkBufferCopy region{0, offset, small_upload_bytes};
        vk_.vkCmdCopyBuffer(commands, staging_.all.back().buffer, targets_.all[target].buffer, 1, &region);
    }
    static void record(VkCommandBuffer) {}
    void end_frame() { staging_.clear(); }

private:
    const VolkDeviceTable& vk_;
    VmaAdapter adapter_;
    Buffers targets_{adapter_};
    Buffers staging_{adapter_};
};

}  // namespace

void register_vma_streaming_cases(const CaseRegistrar& registrar) {
    add_slices<BufferPerRange>(registrar);
    add_frame_data<BufferPerBlock>(registrar);
    add_small_uploads<BufferPerUpload>(registrar);
}

}  // namespace ashlar::bench
