// Slices, the ring and the uploader. Uploads are always staged, so that results on unified memory are
// comparable.
#include "scenarios/streaming.hpp"

#include "adapters/ashlar_adapter.hpp"
#include "cases/cases.hpp"

#include <cstring>

namespace ashlar::bench {
namespace {

class PoolSlices {
public:
    explicit PoolSlices(const Device& device) : adapter_(device) {}

    void replace(std::size_t index, VkDeviceSize size) {
        slices_[index].reset();
        slices_[index] = unwrap_result(pool_.allocate(size));
    }

private:
    AshlarAdapter adapter_;
    SlicePool pool_ =
        unwrap_result(SlicePool::create(adapter_.allocator, {.usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT}));
    std::array<Slice, live_ranges> slices_;
};

class RingBlocks {
public:
    explicit RingBlocks(const Device& device) : adapter_(device) { end_frame(); }

    void* allocate_block() { return unwrap_result(ring_.allocate(uniform_block_bytes)).data; }
    void end_frame() {
        ++frame_;
        unwrap_result(adapter_.allocator.advance(frame_, saturating_sub(frame_, 2)));
    }

private:
    AshlarAdapter adapter_;
    FrameRing ring_ =
        unwrap_result(FrameRing::create(adapter_.allocator, {.usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT}));
    std::uint64_t frame_ = 0;
};

class StagedUploads {
public:
    StagedUploads(const Device& device, std::size_t count, VkDeviceSize size)
        : adapter_(device), targets_(count) {
        for (Buffer& target : targets_)
            target = unwrap_result(adapter_.allocator.create_buffer(make_plain_buffer_info(size)));
    }

    void upload(VkCommandBuffer, std::size_t target, VkDeviceSize offset, const void* data) {
        unwrap_result(uploader_.write(targets_[target], data, small_upload_bytes, {.offset = offset}));
    }
    void record(VkCommandBuffer commands) { unwrap_result(uploader_.record(commands)); }
    void end_frame() { adapter_.end_frame(); }

private:
    AshlarAdapter adapter_;
    std::vector<Buffer> targets_;
    Uploader uploader_ = unwrap_result(Uploader::create(adapter_.allocator, {.always_stage = true}));
};

/// The lower bound for scattered uploads: the driver's time to record prebuilt, sorted regions.
class PrebuiltRegions {
public:
    PrebuiltRegions(const Device& device, std::size_t, VkDeviceSize size)
        : vk_(device.vk),
          adapter_(device),
          source_(unwrap_result(
              adapter_.allocator.create_buffer(make_plain_buffer_info(size), {.intent = Intent::upload}))),
          target_(unwrap_result(adapter_.allocator.create_buffer(make_plain_buffer_info(size)))) {
        for (VkDeviceSize offset = 0; regions_.size() < small_upload_count; offset += small_upload_bytes)
            regions_.push_back({offset, 2 * offset, small_upload_bytes});
    }

    static void upload(VkCommandBuffer, std::size_t, VkDeviceSize, const void*) {}
    void record(VkCommandBuffer commands) {
        vk_.vkCmdCopyBuffer(commands, source_.handle(), target_.handle(), small_upload_count,
                            regions_.data());
    }
    static void end_frame() {}

private:
    const VolkDeviceTable& vk_;
    AshlarAdapter adapter_;
    Buffer source_;
    Buffer target_;
    std::vector<VkBufferCopy> regions_;
};

/// From the host's array until the GPU has it, with staging memory that has been used before.
class LargeUpload {
public:
    explicit LargeUpload(const Device& device) : vk_(device.vk), adapter_(device), queue_(device) {}

    /// With the default cap, which is half of the size.
    void upload_with_uploader() {
        for (Upload upload(Error::staging_full); !upload; queue_.submit()) {
            VkCommandBuffer commands = queue_.begin();
            unwrap_result(
                adapter_.allocator.advance(queue_.get_recording_frame(), queue_.get_completed_frame()));
            upload = uploader_.initialize(target_, data_.data(), size, upload.taken);
            if (upload.error() != Error::staging_full) unwrap_result(upload);
            unwrap_result(uploader_.record(commands));
        }
        queue_.wait_idle();
    }

    void upload_with_single_copy() {
        if (!staging_)
            staging_ = unwrap_result(
                adapter_.allocator.create_buffer(make_plain_buffer_info(size), {.intent = Intent::upload}));
        std::memcpy(staging_.data(), data_.data(), size);
        const VkBufferCopy whole{.size = size};
        vk_.vkCmdCopyBuffer(queue_.begin(), staging_.handle(), target_.handle(), 1, &whole);
        queue_.submit();
        queue_.wait_idle();
    }

private:
    static constexpr VkDeviceSize size = 256 * mib;

    const VolkDeviceTable& vk_;
    AshlarAdapter adapter_;
    const std::vector<char> data_ = std::vector<char>(size, 1);
    Buffer target_ = unwrap_result(adapter_.allocator.create_buffer(make_plain_buffer_info(size)));
    Buffer staging_;
    Uploader uploader_ = unwrap_result(Uploader::create(adapter_.allocator, {.always_stage = true}));
    FrameQueue queue_;
};

void add_large_upload(const CaseRegistrar& registrar, void (LargeUpload::*upload)()) {
    const auto make = [&suite = registrar.suite, upload] {
        auto state = std::make_shared<LargeUpload>(suite.get_real_device());
        (*state.*upload)();
        return state;
    };
    registrar.add("real-streaming/large-upload", 9, make, [upload](LargeUpload& state) -> Metrics {
        return {{"upload_ms", measure_wall_ns([&] { (state.*upload)(); }) / 1e6}};
    });
}

/// Counts what Ashlar allocates in 200 frames that use every part, after 20 to warm up.
Metrics count_steady_allocations(const Device& device) {
    struct Counts {
        double driver = 0;
        double host = 0;
    } counts;
    AllocatorOptions options = make_allocator_options(device);
    options.destruction = Destruction::deferred;
    options.hooks = {.context = &counts, .on_allocate_block = [](void* self, const BlockInfo&) {
                         ++static_cast<Counts*>(self)->driver;
                     }};
    options.host_memory = {&counts, [](void* self, std::size_t size) {
                               ++static_cast<Counts*>(self)->host;
                               return HostMemory::system_allocate(nullptr, size);
                           }};
    Allocator allocator = unwrap_result(Allocator::create(options));
    Uploader uploader = unwrap_result(Uploader::create(allocator, {.always_stage = true}));
    Readback readback = unwrap_result(Readback::create(allocator));
    SlicePool pool = unwrap_result(SlicePool::create(allocator));
    FrameRing ring = unwrap_result(FrameRing::create(allocator));
    BufferCache cache = unwrap_result(BufferCache::create(allocator));
    FrameQueue queue(device);
    const std::vector<char> data(16 * kib);

    for (int frame = -20; frame < 200; ++frame, queue.submit()) {
        if (frame == 0) counts = {};
        VkCommandBuffer commands = queue.begin();
        unwrap_result(allocator.advance(queue.get_recording_frame(), queue.get_completed_frame()));
        for (int count = 0; count < 100; ++count) {
            const Slice slice = unwrap_result(pool.allocate(data.size()));
            unwrap_result(uploader.initialize(slice, data));
            unwrap_result(readback.read(slice));
            unwrap_result(ring.push(data.data(), data.size()));
            unwrap_result(cache.acquire(data.size(), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT));
        }
        unwrap_result(uploader.record(commands));
        unwrap_result(readback.record(commands));
    }
    return {{"driver_allocations", counts.driver}, {"host_allocations", counts.host}};
}

}  // namespace

void register_streaming_cases(Suite& suite) {
    const CaseRegistrar native{suite, native_adapter_name};
    add_slices<PoolSlices>(native);
    add_frame_data<RingBlocks>(native);
    add_small_uploads<StagedUploads>(native);
    add_small_uploads<PrebuiltRegions>({suite, "driver alone"}, "scattered", UploadPattern::scattered);
    add_large_upload(native, &LargeUpload::upload_with_uploader);
    add_large_upload({suite, bare_copy_adapter_name}, &LargeUpload::upload_with_single_copy);
    native.add("real-streaming/steady-state", 1,
               [&suite] { return count_steady_allocations(suite.get_real_device()); });
}

}  // namespace ashlar::bench
