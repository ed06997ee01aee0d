#pragma once

#include "device/frame_queue.hpp"
#include "replay/resource.hpp"

#include <functional>
#include <span>

namespace ashlar::tools {

/// Copies whole resources to and from the host through fixed-size buffers from a separate allocator. Copies
/// are double-buffered: the host records one batch while the device executes the other.
class Staging {
public:
    /// A chunk of the contents of the resource that was allocated at `line`.
    struct Chunk {
        std::uint64_t line = 0;
        std::uint64_t position = 0;
        std::span<std::byte> bytes;
    };
    using ChunkCallback = std::function<void(const Chunk&)>;

    /// `produce` fills each upload chunk immediately. `consume` receives each download chunk after its copy
    /// completes.
    Staging(const Device& device, ChunkCallback produce, ChunkCallback consume);

    // The resource must outlive the copies. An image is in `steady_layout` after an upload and before a
    // download; a download is its last use.
    void upload(const Resource& resource);
    void download(const Resource& resource);

    /// Submits the copies so far, so that they precede whatever the queue gets next.
    void submit();
    /// Waits for all copies, and passes the downloaded chunks to `consume`.
    void finish();

    const Allocator& get_allocator() const { return allocator_; }

private:
    static constexpr std::uint32_t batch_count = 2;
    /// Per batch and direction. Fits in a CPU cache, and exceeds any row size.
    static constexpr std::uint64_t batch_bytes = 2 * mib;

    enum class Direction : std::uint8_t { upload, download };
    struct TransferBuffer {
        Buffer buffer;
        std::uint64_t used_bytes = 0;  ///< By the open batch.
    };

    TransferBuffer create_transfer_buffer(Intent intent, VkBufferUsageFlags usage);
    std::uint64_t get_batch_index() const { return queue_.get_recording_frame() % batch_count; }
    VkCommandBuffer begin_batch();
    void copy(const Resource& resource, Direction direction);
    void record_copy(const Resource& resource, Direction direction, const Chunk& chunk, std::uint64_t offset);
    void record_barrier(VkPipelineStageFlags next_stage, VkAccessFlags next_access);
    void consume_downloads(std::uint64_t finished_batch);

    const Device& device_;
    ChunkCallback produce_;
    ChunkCallback consume_;
    Allocator allocator_;
    TransferBuffer upload_buffer_;
    TransferBuffer download_buffer_;
    std::array<std::vector<Chunk>, batch_count> pending_downloads_;
    bool is_open_ = false;
    FrameQueue queue_;  // Declared last, so that it waits for the device before the buffers are destroyed.
};

}  // namespace ashlar::tools
