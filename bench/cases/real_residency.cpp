// `Residency` and `GrowableBuffer` on the real device. Each case checks the contents that it has moved.
#include "cases/cases.hpp"
#include "device/allocator_options.hpp"
#include "device/sparse_binds.hpp"
#include "scenarios/working_set.hpp"
#include "support/units.hpp"
#include "support/unwrap.hpp"

#include <ashlar/ashlar.hpp>

#include <cstring>
#include <format>

namespace ashlar::bench {
namespace {

void advance_clock(Allocator& allocator, const FrameQueue& queue) {
    unwrap_result(allocator.advance(queue.get_recording_frame(), queue.get_completed_frame()));
}

class ResidentBuffers {
public:
    ResidentBuffers(const Device& device, const LimitedHeap& limited) : memory_types_(limited.memory_types) {
        AllocatorOptions options = make_allocator_options(device);
        options.policy.heap_limits[limited.heap] = working_set_heap_limit;
        allocator_ = unwrap_result(Allocator::create(options));
        residency_ = unwrap_result(Residency::create(allocator_));
    }

    void add(const VkBufferCreateInfo& info) {
        buffers_.push_back(unwrap_result(allocator_.create_buffer(
            info,
            {.movable = true, .move_despite = {.device_address = true}, .memory_types = memory_types_})));
    }
    VkBuffer get_handle(std::size_t index) const { return buffers_[index].handle(); }
    void mark_used(std::size_t index) const { buffers_[index].mark_used(); }
    void begin_frame(const FrameQueue& queue) { advance_clock(allocator_, queue); }
    void step(VkCommandBuffer commands) {
        unwrap_result(residency_.step(commands, {.max_bytes = 64 * mib}, [](const Moved&) {}));
    }

private:
    const std::uint32_t memory_types_;
    Allocator allocator_;
    Residency residency_;
    std::vector<Buffer> buffers_;
};

/// No two words of a buffer are equal, so a page that is bound at a wrong offset is detected.
std::vector<std::uint32_t> make_chunk_words(std::uint32_t chunk_index) {
    std::vector<std::uint32_t> words(SumPass::range_bytes / 4);
    auto word_index = static_cast<std::uint32_t>(chunk_index * words.size());
    for (std::uint32_t& word : words) {
        word = ++word_index * 2654435761U;
        word ^= word >> 15;
    }
    return words;
}

Metrics measure_growth(const Device& device, bool is_sparse) {
    if (!SumPass::is_supported(device) || (is_sparse && !device.features.sparse_residency_buffer)) return {};
    constexpr std::uint32_t chunk_count = 64;
    constexpr std::uint64_t chunk_bytes = SumPass::range_bytes;
    Allocator allocator = unwrap_result(Allocator::create(make_allocator_options(device)));
    Uploader uploader = unwrap_result(Uploader::create(allocator));
    Readback readback = unwrap_result(Readback::create(allocator));
    GrowableBuffer buffer = unwrap_result(GrowableBuffer::create(
        allocator, {.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
                    .sparse_capacity = is_sparse ? gib : 0}));
    const std::pair first_identity(buffer.get_handle(), buffer.get_device_address());
    SumPass pass(device);
    FrameQueue queue(device);

    std::vector<SumPass::Range> ranges;
    std::vector<double> grow_us;
    std::uint64_t peak_bytes = 0;
    for (std::uint32_t chunk = 0; chunk < chunk_count; ++chunk) {
        VkCommandBuffer commands = queue.begin();
        advance_clock(allocator, queue);
        const std::uint64_t old_capacity = buffer.get_capacity();
        const double ns = measure_wall_ns([&] {
            unwrap_result(buffer.reserve(commands, (chunk + 1) * chunk_bytes, [](const Moved&) {}));
            submit_pending_binds(device, buffer);
        });
        if (buffer.get_capacity() != old_capacity) grow_us.push_back(ns / 1000);
        const std::uint32_t type = BufferRef(buffer).buffer.block().memory_type;
        peak_bytes = std::max(peak_bytes, allocator.usage(1U << type).live_bytes);
        const std::vector<std::uint32_t> words = make_chunk_words(chunk);
        unwrap_result(uploader.write(buffer, words.data(), chunk_bytes, {.offset = chunk * chunk_bytes}));
        ranges.push_back(
            {chunk * chunk_bytes, std::accumulate(words.begin(), words.end(), std::uint32_t{0})});
        // So most growths find a pending write.
        if (chunk % 3 == 2 || chunk + 1 == chunk_count) unwrap_result(uploader.record(commands));
        queue.submit();
    }

    if (is_sparse && first_identity != std::pair(buffer.get_handle(), buffer.get_device_address()))
        throw std::runtime_error("the handle or the device address of a sparse buffer has changed");
    for (SumPass::Range& range : ranges) range.address += buffer.get_device_address();
    pass.run(queue, ranges);
    for (std::uint32_t chunk = 0; chunk < chunk_count; ++chunk) {
        advance_clock(allocator, queue);
        const Ticket ticket = unwrap_result(readback.read(buffer, chunk * chunk_bytes, chunk_bytes));
        unwrap_result(readback.record(queue.begin()));
        queue.submit();
        queue.wait_idle();
        advance_clock(allocator, queue);
        if (std::memcmp(unwrap_result(ticket.data()), make_chunk_words(chunk).data(), chunk_bytes) != 0)
            throw std::runtime_error(std::format("the chunk at offset {} is corrupt", chunk * chunk_bytes));
    }
    return {{"growths", static_cast<double>(grow_us.size())},
            {"median_growth_us", compute_quantile(grow_us, 0.5)},
            {"worst_growth_us", compute_quantile(grow_us, 1)},
            {"peak_mib", static_cast<double>(peak_bytes) / mebibyte},
            {"verified_mib", chunk_count * chunk_bytes / mebibyte}};
}

}  // namespace

void register_real_residency_cases(Suite& suite) {
    const CaseRegistrar registrar{suite, native_adapter_name};
    registrar.add("real-residency/compute-pass", 1,
                  [&suite] { return measure_working_set<ResidentBuffers>(suite); });
    registrar.add("real-growth/copy", 1, [&suite] { return measure_growth(suite.get_real_device(), false); });
    registrar.add("real-growth/sparse", 1,
                  [&suite] { return measure_growth(suite.get_real_device(), true); });
}

}  // namespace ashlar::bench
