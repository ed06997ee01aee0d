// Fails the Nth host allocation, and the Nth Vulkan call, of a frame that uses every component.
#include "support/counting_host.hpp"
#include "support/frame_fixture.hpp"

namespace ashlar::test {
namespace {

class FailingFrame {
public:
    explicit FailingFrame(AllocatorFixture& fixture)
        : allocator_(fixture.allocator), queue_(fixture.device), commands_(queue_.begin()) {
        unwrap_result(allocator_.advance(1, 0));
        buffer_ = fixture.create_buffer(3000, {.intent = Intent::readback});
        image_ = fixture.create_image(info_);
    }

    void record() {
        SlicePool pool =
            unwrap_with_retry([&] { return SlicePool::create(allocator_, {.buffer_size = 4096}); });
        FrameRing ring =
            unwrap_with_retry([&] { return FrameRing::create(allocator_, {.first_buffer_size = 256}); });
        BufferCache cache = unwrap_with_retry([&] { return BufferCache::create(allocator_); });
        Uploader uploader =
            unwrap_with_retry([&] { return Uploader::create(allocator_, {.first_stage_size = 256}); });
        Readback readback =
            unwrap_with_retry([&] { return Readback::create(allocator_, {.first_stage_size = 256}); });

        unwrap_with_retry([&] { return uploader.initialize(buffer_, make_random_bytes(3000, 2)); });
        unwrap_with_retry([&] { return uploader.write(buffer_, data_.data(), 100); });
        unwrap_with_retry([&] { return uploader.write(buffer_, &data_[100], 2900, {.offset = 100}); });
        unwrap_with_retry([&] { return uploader.initialize(image_, info_, data_.data(), 3000); });
        tickets_.push_back(unwrap_with_retry([&] { return readback.read(buffer_); }));
        tickets_.push_back(unwrap_with_retry([&] { return readback.read(image_, info_, sampled_layout); }));
        for (int count = 0; count < 2; ++count) {
            const Slice slice = unwrap_with_retry([&] { return pool.allocate(3000, 12); });
            unwrap_with_retry([&] { return uploader.write(slice, data_.data(), 3000); });
            tickets_.push_back(unwrap_with_retry([&] { return readback.read(slice); }));
            unwrap_with_retry([&] { return ring.allocate(3000); });
            unwrap_with_retry([&] { return cache.acquire(3000, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT); });
        }
        unwrap_with_retry([&] { return uploader.record(commands_); });
        unwrap_with_retry([&] { return readback.record(commands_); });
    }

    bool verify_readbacks() {
        queue_.submit();
        queue_.wait_idle();
        allocator_.drain();
        return std::ranges::all_of(tickets_,
                                   [&](const Ticket& ticket) { return get_ticket_bytes(ticket) == data_; });
    }

    std::vector<Error> errors;

private:
    /// A failed call must succeed when retried.
    template <class Call>
    auto unwrap_with_retry(const Call& call) -> decltype(unwrap_result(call())) {
        auto result = call();
        if (result) return unwrap_result(std::move(result));
        errors.push_back(result.error());
        return unwrap_result(call());
    }

    Allocator& allocator_;
    const VkImageCreateInfo info_ = make_texture_info(25, 30);
    const Bytes data_ = make_random_bytes(3000);
    Buffer buffer_;
    Image image_;
    std::vector<Ticket> tickets_;
    tools::FrameQueue queue_;
    VkCommandBuffer commands_;
};

}  // namespace

TEST_CASE("after each injected failure the retry succeeds, all data is transferred, and nothing leaks") {
    const bool is_host = GENERATE(true, false);
    const Error expected = is_host ? Error::out_of_host_memory : Error::out_of_device_memory;
    const tools::DeviceLayout layout = load_layout(tiler_gpu);
    std::uint64_t run_count = 0;
    std::uint64_t reported_count = 0;
    for (bool has_failed = true; has_failed; ++run_count) {
        CAPTURE(is_host, run_count);
        CountingHost host;
        {
            AllocatorFixture fixture(
                layout, [&](AllocatorOptions& options) { options.host_memory = host.get_host_memory(); });
            FailingFrame frame(fixture);
            if (is_host) host.fail_after(run_count);
            if (!is_host) fixture.device.fail_nth_call(run_count + 1, VK_ERROR_OUT_OF_DEVICE_MEMORY);
            frame.record();
            has_failed = host.has_failed() || fixture.device.injected_failure_count() != 0;
            host.stop_failing();
            fixture.device.fail_nth_call(0);

            REQUIRE(frame.errors == std::vector(std::min<std::size_t>(frame.errors.size(), 1), expected));
            REQUIRE(frame.verify_readbacks());
            reported_count += frame.errors.size();
        }
        REQUIRE(host.get_live_bytes() == 0);
    }
    // The other failures are recovered from: debug names, block allocations that succeed on retry, and
    // in-place writes that fall back to staging.
    CHECK(run_count > 30);
    CHECK(reported_count > run_count / 2);
}

}  // namespace ashlar::test
