// The GPU time of the Defragmenter's and the Uploader's commands, beside plain vkCmdCopyBuffer calls.
#include "adapters/ashlar_adapter.hpp"
#include "cases/cases.hpp"
#include "scenarios/gpu_time.hpp"
#include "scenarios/streaming.hpp"
#include "trace/random.hpp"

namespace ashlar::bench {
namespace {

constexpr std::uint32_t moved_buffers = 10'000;
constexpr VkDeviceSize buffer_bytes = 8 << 10;

/// Small movable buffers, of which half were freed in runs of `run`.
class Scene {
public:
    Scene(Suite& suite, std::size_t run)
        : device_(suite.get_real_device()),
          adapter_(device_, {.movable = true}),
          buffers_(10 * moved_buffers),
          queue_(device_) {
        // Filling them faults their pages in, and wakes the GPU.
        for (Allocation& buffer : buffers_) {
            adapter_.create(buffer, make_plain_buffer_info(buffer_bytes), trace::Intent::gpu);
            device_.vk.vkCmdFillBuffer(queue_.begin(), buffer.buffer(), 0, buffer_bytes, 1);
        }
        queue_.submit();
        queue_.wait_idle();

        trace::Random random(suite.settings.seed);
        bool is_freed = false;
        for (std::size_t index = 0; index < buffers_.size(); ++index) {
            if (index % run == 0) is_freed = random.below(2) == 0;
            if (is_freed) buffers_[index].reset();
        }
        adapter_.end_frame();
        defragmenter_ =
            unwrap_result(Defragmenter::create(adapter_.allocator, {.queue_family = device_.queue_family}));
    }

    double time_defragmenter() {
        return measure_gpu_us(device_, queue_, [&](VkCommandBuffer commands) { step(commands); });
    }

    /// The same moves. The step's own commands are dropped.
    double time_per_move_copies() {
        const std::vector<Moved> moves = step(queue_.begin());
        queue_.discard();
        return measure_gpu_us(device_, queue_, [&](VkCommandBuffer commands) {
            const VkBufferCopy whole{.size = buffer_bytes};
            for (const Moved& moved : moves)
                device_.vk.vkCmdCopyBuffer(commands, moved.old_buffer, moved.resource.buffer(), 1, &whole);
        });
    }

private:
    std::vector<Moved> step(VkCommandBuffer commands) {
        std::vector<Moved> moves;
        unwrap_result(defragmenter_.step(commands, {.max_moves = moved_buffers},
                                         [&](const Moved& moved) { moves.push_back(moved); }));
        if (moves.size() != moved_buffers)
            throw std::runtime_error("the step moved only " + std::to_string(moves.size()) + " buffers");
        return moves;
    }

    const Device& device_;
    AshlarAdapter adapter_;
    std::vector<Allocation> buffers_;
    Defragmenter defragmenter_;
    FrameQueue queue_;
};

/// Writes of `size` bytes to every other range of that size in one buffer.
class ScatteredUploads {
public:
    ScatteredUploads(const Device& device, std::uint32_t count, VkDeviceSize size)
        : device_(device),
          adapter_(device),
          data_(size, 1),
          staging_(unwrap_result(adapter_.allocator.create_buffer(make_plain_buffer_info(count * size),
                                                                  {.intent = Intent::upload}))),
          target_(unwrap_result(adapter_.allocator.create_buffer(make_plain_buffer_info(2 * count * size)))),
          queue_(device) {
        for (VkDeviceSize offset = 0; regions_.size() < count; offset += size) {
            unwrap_result(staging_.write(data_.data(), size, offset));
            regions_.push_back({offset, 2 * offset, size});
        }
    }

    double time_uploader() {
        adapter_.end_frame();
        for (const VkBufferCopy& region : regions_)
            unwrap_result(uploader_.write(target_, data_.data(), region.size, {.offset = region.dstOffset}));
        return measure_gpu_us(device_, queue_,
                              [&](VkCommandBuffer commands) { unwrap_result(uploader_.record(commands)); });
    }

    double time_copy_regions() {
        return measure_gpu_us(device_, queue_, [&](VkCommandBuffer commands) {
            device_.vk.vkCmdCopyBuffer(commands, staging_.handle(), target_.handle(),
                                       static_cast<std::uint32_t>(regions_.size()), regions_.data());
        });
    }

private:
    const Device& device_;
    AshlarAdapter adapter_;
    const std::vector<char> data_;
    Buffer staging_;
    Buffer target_;
    Uploader uploader_ = unwrap_result(Uploader::create(adapter_.allocator, {.always_stage = true}));
    FrameQueue queue_;
    std::vector<VkBufferCopy> regions_;
};

void add_scattered_uploads(const CaseRegistrar& registrar, double (ScatteredUploads::*measure)()) {
    for (const std::uint32_t size_kib : {1U, 4U}) {
        const auto make_uploads = [&suite = registrar.suite, size_kib, measure] {
            auto uploads = std::make_shared<ScatteredUploads>(suite.get_real_device(),
                                                              small_upload_count / size_kib, size_kib * kib);
            (*uploads.*measure)();  // faults the pages in
            return uploads;
        };
        registrar.add(
            "real-uploads/scattered-" + std::to_string(size_kib) + "-kib", 9, make_uploads,
            [measure](ScatteredUploads& uploads) -> Metrics { return {{"gpu_us", (uploads.*measure)()}}; });
    }
}

}  // namespace

void register_gpu_copy_cases(Suite& suite) {
    for (const std::size_t run : {1U, 100U}) {
        const std::string name = run == 1 ? "real-copies/random" : "real-copies/runs-of-100";
        CaseRegistrar{suite, native_adapter_name}.add(name, 3, [&suite, run]() -> Metrics {
            return {{"gpu_us", Scene(suite, run).time_defragmenter()}};
        });
        CaseRegistrar{suite, per_move_copy_adapter_name}.add(name, 3, [&suite, run]() -> Metrics {
            return {{"gpu_us", Scene(suite, run).time_per_move_copies()}};
        });
    }
    add_scattered_uploads({suite, native_adapter_name}, &ScatteredUploads::time_uploader);
    add_scattered_uploads({suite, copy_regions_adapter_name}, &ScatteredUploads::time_copy_regions);
}

}  // namespace ashlar::bench
