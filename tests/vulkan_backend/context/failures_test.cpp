// Fails the Nth host allocation, and the Nth Vulkan call, of a scenario that uses every feature.
#include <ashlar/buddy.hpp>
#include <ashlar/linear.hpp>

#include "device/frame_queue.hpp"
#include "support/allocator_fixture.hpp"
#include "support/host_callbacks.hpp"

#include <unistd.h>

namespace ashlar::test {
namespace {

class Scenario {
public:
    Scenario(tools::SimulatedDevice& device, tools::FrameQueue& queue, const VkAllocationCallbacks& callbacks)
        : queue_(queue), commands_(queue.begin()), options_(tools::make_allocator_options(device)) {
        options_.host_callbacks = &callbacks;
        options_.destruction = Destruction::deferred;
        options_.map_on_demand = true;
        options_.checks = {.margin = 16, .canaries = true};
        options_.hooks = {.context = this, .on_problem = [](void* self, const char*, const AllocationView&) {
                              ++static_cast<Scenario*>(self)->problem_count;
                          }};
    }

    void run() {
        allocator_ = unwrap_with_retry([&] { return Allocator::create(options_); });
        unwrap_result(allocator_.advance(queue_.get_recording_frame(), queue_.get_completed_frame()));
        use_resources();
        use_pools();
        defragment();
        unwrap_result(allocator_.validate());
        allocator_ = {};
    }

    std::vector<Error> errors;
    int problem_count = 0;

private:
    /// A failed call must preserve the allocator's invariants, and succeed when retried.
    template <class Call>
    auto call_with_retry(const Call& call) {
        auto result = call();
        if (result) return result;
        errors.push_back(result.error());
        if (allocator_) unwrap_result(allocator_.validate());
        return call();
    }

    template <class Call>
    auto unwrap_with_retry(const Call& call) -> decltype(unwrap_result(call())) {
        return unwrap_result(call_with_retry(call));
    }

    Buffer create_buffer(std::uint64_t size, const AllocationOptions& options) {
        return unwrap_with_retry([&] { return allocator_.create_buffer(make_buffer_info(size), options); });
    }

    void use_resources() {
        Buffer readback = create_buffer(1000, {.intent = Intent::readback, .name = "readback"});
        std::uint32_t word = 42;
        unwrap_with_retry([&] { return readback.write(&word, 4, 100); });
        unwrap_with_retry([&] { return readback.read(&word, 4, 100); });
        unwrap_with_retry([&] { return readback.set_name("renamed"); });
        const Buffer dedicated_buffer = create_buffer(1000, {.dedicated = Dedicated::always, .priority = 1});
        unwrap_with_retry([&] { return dedicated_buffer.map(); });
        unwrap_with_retry([&] {
            return allocator_.create_image(make_transient_attachment_info(), {.intent = Intent::target});
        });
        VkImageCreateInfo planar = make_image_info(64, 64);
        planar.flags = VK_IMAGE_CREATE_DISJOINT_BIT;
        planar.format = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM;
        unwrap_with_retry([&] { return allocator_.create_image(planar); });
        unwrap_with_retry([&] { return allocator_.image_requirements(planar); });
        unwrap_with_retry([&] { return allocator_.reserve(3 * mib, {.intent = Intent::upload}); });

        const Allocation shared = unwrap_with_retry(
            [&] { return allocator_.allocate(make_requirements(mib, 65536), {.may_alias = true}); });
        unwrap_with_retry([&] { return allocator_.create_buffer_alias(shared, make_buffer_info(1000)); });
        unwrap_with_retry([&] { return allocator_.create_image_alias(shared, make_image_info(64, 64)); });
        std::array<Allocation, 70> pages;
        unwrap_with_retry([&] {
            return allocator_.allocate_pages(make_requirements(64 * kib, 64 * kib), {}, pages.data(),
                                             pages.size());
        });

        constexpr VkExternalMemoryHandleTypeFlagBits opaque_fd = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
        const Allocation exported = unwrap_with_retry(
            [&] { return allocator_.allocate(make_requirements(4096), {.export_types = opaque_fd}); });
        close(unwrap_with_retry([&] { return exported.export_fd(opaque_fd); }));
    }

    void use_pools() {
        for (const Algorithm& algorithm : {buddy_algorithm, linear_algorithm}) {
            const Pool pool = unwrap_with_retry([&] {
                return allocator_.create_pool({.algorithm = algorithm, .block_size = 4096, .min_blocks = 2});
            });
            for (int count = 0; count < 3; ++count)
                create_buffer(3000, {.intent = Intent::upload, .pool = pool});
        }
    }

    void defragment() {
        const Pool pool = unwrap_with_retry([&] { return allocator_.create_pool({.block_size = 32 * kib}); });
        const AllocationOptions movable{
            .movable = true, .mapped = true, .move_despite = {.mapping = true}, .pool = pool, .name = "m"};
        std::vector<Allocation> allocations;
        for (int count = 0; count < 6; ++count) {
            Image image =
                unwrap_with_retry([&] { return allocator_.create_image(make_image_info(16, 16), movable); });
            unwrap_result(image.set_layout(VK_IMAGE_LAYOUT_GENERAL));
            allocations.push_back(std::move(image));
            allocations.push_back(create_buffer(1000, movable));
            allocations.push_back(create_buffer(1000, movable));
            create_buffer(20 * kib, movable);
        }
        allocator_.drain();
        {
            Compactor compactor = unwrap_with_retry([&] { return Compactor::create(allocator_, pool); });
            unwrap_with_retry([&] { return compactor.begin_pass({.max_moves = 3}); });
            unwrap_result(compactor.end_pass());
        }
        Defragmenter defragmenter = unwrap_with_retry([&] { return Defragmenter::create(allocator_); });
        const auto ignore = [](const Moved&) {};
        const MoveTotals step = unwrap_with_retry([&] { return defragmenter.step(commands_, {}, ignore); });
        if (step.moves == 0) throw std::runtime_error("nothing moved");
        unwrap_result(defragmenter.roll_back(ignore));
    }

    tools::FrameQueue& queue_;
    VkCommandBuffer commands_;
    AllocatorOptions options_;
    Allocator allocator_;
};

}  // namespace

TEST_CASE(
    "each injected failure is returned or recovered from, leaks nothing, and leaves the allocator valid") {
    const auto [is_host, result, expected] = GENERATE(
        table<bool, VkResult, Error>({{true, VK_SUCCESS, Error::out_of_host_memory},
                                      {false, VK_ERROR_OUT_OF_HOST_MEMORY, Error::out_of_host_memory},
                                      {false, VK_ERROR_OUT_OF_DEVICE_MEMORY, Error::out_of_device_memory}}));
    tools::SimulatedDevice device(load_layout("arm-mali-g68"));
    std::uint64_t run_count = 0;
    std::uint64_t reported_count = 0;
    for (;; ++run_count) {
        CAPTURE(is_host, result, run_count);
        CountingHost host;
        const VkAllocationCallbacks callbacks = make_allocation_callbacks(host);
        tools::FrameQueue queue(device);
        Scenario scenario(device, queue, callbacks);
        const std::uint64_t failures_before = device.injected_failure_count();
        if (is_host) host.fail_after(run_count);
        if (!is_host) device.fail_nth_call(run_count + 1, result);

        scenario.run();
        device.fail_nth_call(0);
        queue.discard();
        REQUIRE(scenario.errors == std::vector(std::min<std::size_t>(scenario.errors.size(), 1), expected));
        REQUIRE(scenario.problem_count == 0);
        REQUIRE(device.validation_errors() == no_messages);
        REQUIRE(device.live() == tools::LiveObjects{});
        REQUIRE(host.get_live_bytes() == 0);
        if (!host.has_failed() && device.injected_failure_count() == failures_before) break;
        reported_count += scenario.errors.size();
        if (is_host) REQUIRE(scenario.errors.size() == 1);
    }
    // Driver failures are not returned for debug names, checks during a free, and block allocations that
    // succeed on retry.
    CHECK(run_count > 100);
    CHECK(reported_count > run_count / 2);
}

}  // namespace ashlar::test
