// Every public call from every callback. A deadlock fails by CTest's timeout.
#include "safety/fixtures.hpp"

#include <map>
#include <thread>

namespace ashlar::test {
namespace {

enum class Callback : std::uint8_t {
    allocate,
    free,
    allocate_block,
    free_block,
    problem,
    evict,
    visit_block,
    visit_allocation,
    moved
};

/// An allocator with one instance of each component. Its callbacks invoke `nested_call`.
class ReentryFixture {
public:
    using Call = std::function<Error(ReentryFixture&, const AllocationView&)>;

    ReentryFixture(Callback callback, Call call, bool is_externally_synchronized)
        : allocator_fixture(
              [&](AllocatorOptions& options) { configure(options, is_externally_synchronized); }),
          callback_(callback),
          nested_call_(std::move(call)) {
        unwrap_result(allocator.advance(1, 0));
    }

    /// Triggers each kind of callback from each component.
    void run_workload() {
        is_armed_ = true;
        buffers =
            create_fragmented_buffers(allocator_fixture, 24, 16 * kib, {.flags = {.required = mappable}});
        const auto ignore = [](const auto& result) { static_cast<void>(result.error()); };
        ignore(allocator.create_buffer(make_buffer_info(kib), {.pool = pool}));
        ignore(allocator.reserve(64 * kib, {.pool = pool}));
        ignore(allocator.create_buffer(make_buffer_info(32 * mib), {.pool = pool}));
        ignore(slices.allocate(kib));
        ignore(cache.acquire(kib, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT));
        ignore(ring.allocate(kib));
        ignore(uploader.write(target, &frame, sizeof frame));
        ignore(readback.read(target));
        ignore(allocator.create_buffer(make_buffer_info(32 * mib),
                                       {.memory_types = 1U << SmallBar::device_type}));
        allocator.walk(
            [&](const BlockInfo&) { invoke_nested_call(Callback::visit_block); },
            [&](const AllocationView& view) { invoke_nested_call(Callback::visit_allocation, view); });
        ignore(defragmenter.step(queue.begin(), {}, [&](const Moved& moved) {
            invoke_nested_call(Callback::moved, moved.resource);
        }));
        ignore(uploader.record(queue.begin()));
        ignore(readback.record(queue.begin()));
        queue.discard();
        allocator.drain();
        Buffer damaged = allocator_fixture.create_buffer(64, {.intent = Intent::upload});
        damaged.data()[64] = {};
        damaged.reset();
        uploader.trim();
        readback.trim();
        slices.trim();
        cache.trim();
        allocator.trim();
        is_armed_ = false;
        compactor = {};
    }

    AllocatorFixture allocator_fixture;
    Allocator& allocator = allocator_fixture.allocator;
    tools::FrameQueue queue{allocator_fixture.device};
    std::uint64_t frame = 1;
    Pool pool = unwrap_result(allocator.create_pool({.memory_type = SmallBar::device_type}));
    SlicePool slices = unwrap_result(SlicePool::create(allocator, {.buffer_size = 64 * kib}));
    BufferCache cache = unwrap_result(BufferCache::create(allocator));
    FrameRing ring = unwrap_result(FrameRing::create(allocator));
    Buffer target = allocator_fixture.create_buffer(kib);
    Uploader uploader = unwrap_result(Uploader::create(allocator));
    Readback readback = unwrap_result(Readback::create(allocator));
    Defragmenter defragmenter = unwrap_result(Defragmenter::create(allocator));
    Compactor compactor = unwrap_result(Compactor::create(allocator, PoolRef(pool)));
    std::vector<Buffer> buffers;
    std::map<Error, int> result_counts;

private:
    template <Callback callback>
    static void on_allocation_event(void* self, const AllocationView& view) {
        static_cast<ReentryFixture*>(self)->invoke_nested_call(callback, view);
    }
    template <Callback callback>
    static void on_block_event(void* self, const BlockInfo&) {
        static_cast<ReentryFixture*>(self)->invoke_nested_call(callback);
    }

    void configure(AllocatorOptions& options, bool is_externally_synchronized) {
        is_armed_ = false;
        use_small_blocks(options);
        options.externally_synchronized = is_externally_synchronized;
        options.checks = {.margin = 16, .canaries = true};
        options.policy.heap_limits[SmallBar::device_heap] = 32 * mib;
        options.policy.eviction = {
            this, [](void* self, std::uint32_t, std::uint64_t) {
                static_cast<ReentryFixture*>(self)->invoke_nested_call(Callback::evict);
                return false;
            }};
        options.hooks = {this,
                         on_allocation_event<Callback::allocate>,
                         on_allocation_event<Callback::free>,
                         on_block_event<Callback::allocate_block>,
                         on_block_event<Callback::free_block>,
                         [](void* self, const char*, const AllocationView& view) {
                             on_allocation_event<Callback::problem>(self, view);
                         }};
    }

    void invoke_nested_call(Callback callback, const AllocationView& view = {}) {
        if (!is_armed_ || callback != callback_) return;
        is_armed_ = false;  // unbounded recursion is tested separately
        ++result_counts[nested_call_(*this, view)];
        is_armed_ = true;
    }

    static inline bool is_armed_ = false;  // static, since hooks fire before and after the members exist
    Callback callback_;
    Call nested_call_;
};

template <class Call>
Error get_error(const Call& call) {
    if constexpr (requires { call().error(); }) {
        return call().error();
    } else {
        return call(), Error::none;
    }
}

#define NESTED_CALL(...)                                                                                 \
    {#__VA_ARGS__, []([[maybe_unused]] ReentryFixture& f, [[maybe_unused]] const AllocationView& view) { \
         return get_error([&] { return __VA_ARGS__; });                                                  \
     }}

std::uint64_t scratch_value = 0;

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): only std::bad_alloc is possible
const std::vector<std::pair<const char*, ReentryFixture::Call>> nested_calls = {
    NESTED_CALL(f.allocator.create_buffer(make_buffer_info(mib), {.name = "nested"})),
    NESTED_CALL(f.allocator.create_buffer(make_buffer_info(mib), {.pool = f.pool})),
    NESTED_CALL(f.allocator.create_image(make_image_info(64, 64), {.dedicated = Dedicated::always})),
    NESTED_CALL(f.allocator.allocate(make_requirements(kib), {.intent = Intent::upload, .movable = true})),
    NESTED_CALL(f.allocator.create_buffer_alias(view, make_buffer_info(64))),
    NESTED_CALL(
        f.allocator.create_pool({.memory_type = SmallBar::device_type, .block_size = mib, .min_blocks = 1})),
    NESTED_CALL(f.allocator.reserve(64 * kib, {.pool = f.pool})),
    NESTED_CALL(f.allocator.advance(++f.frame, 0)),
    NESTED_CALL(f.allocator.drain()),
    NESTED_CALL(f.allocator.trim()),
    NESTED_CALL(f.allocator.usage()),
    NESTED_CALL(f.allocator.history()),
    NESTED_CALL(f.allocator.budget(0)),
    NESTED_CALL(f.allocator.lazy_committed_bytes()),
    NESTED_CALL(f.allocator.walk([](const BlockInfo&) {}, [](const AllocationView&) {})),
    NESTED_CALL(f.allocator.validate()),
    NESTED_CALL(json_dump(f.allocator)),
    NESTED_CALL(view.read(&scratch_value, sizeof scratch_value)),
    NESTED_CALL(view.write(&scratch_value, sizeof scratch_value)),
    NESTED_CALL(view.flush()),
    NESTED_CALL(f.target.set_name("renamed")),
    NESTED_CALL(f.target.reset()),
    NESTED_CALL(f.buffers.clear()),
    NESTED_CALL(f.buffers.empty() ? Status() : f.buffers[0].pin()),
    NESTED_CALL(f.pool.usage()),
    NESTED_CALL(f.pool.reset()),
    NESTED_CALL(f.slices.allocate(128 * kib)),
    NESTED_CALL(f.slices.trim()),
    NESTED_CALL(f.cache.acquire(kib, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT)),
    NESTED_CALL(f.cache.trim()),
    NESTED_CALL(f.ring.allocate(64 * kib)),
    NESTED_CALL(f.ring.trim()),
    NESTED_CALL(f.uploader.write(f.target, &scratch_value, sizeof scratch_value)),
    NESTED_CALL(f.uploader.record(f.queue.begin())),
    NESTED_CALL(f.uploader.trim()),
    NESTED_CALL(f.readback.read(f.target)),
    NESTED_CALL(f.readback.record(f.queue.begin())),
    NESTED_CALL(f.readback.trim()),
    NESTED_CALL(f.defragmenter.step(f.queue.begin(), {}, ignore_moves)),
    NESTED_CALL(f.defragmenter.roll_back(ignore_moves)),
    NESTED_CALL(f.defragmenter.stop()),
    NESTED_CALL(f.compactor.begin_pass() ? f.compactor.end_pass() : Status(Error::pass_open)),
};

}  // namespace

TEST_CASE("each public call from each callback succeeds or returns an error") {
    const auto callback = static_cast<Callback>(GENERATE(range(0, static_cast<int>(Callback::moved) + 1)));
    const bool is_externally_synchronized = GENERATE(false, true);
    for (const auto& [text, call] : nested_calls) {
        CAPTURE(callback, is_externally_synchronized, text);
        ReentryFixture fixture(callback, call, is_externally_synchronized);
        fixture.run_workload();
        CHECK_FALSE(fixture.result_counts.empty());
        CHECK(fixture.result_counts[Error::broken_invariant] == 0);
    }
}

TEST_CASE("a walk visitor can read a movable buffer, and does not visit buffers that it has freed") {
    AllocatorFixture fixture;
    std::vector<Buffer> buffers =
        fixture.create_buffers(3, 64 * kib, {.movable = true, .flags = {.required = mappable}});
    for (const Buffer& buffer : buffers) unwrap_result(buffer.write("abc", 4));
    int visit_count = 0;
    CHECK(fixture.allocator.walk([](const BlockInfo&) {},
                                 [&](const AllocationView& view) {
                                     char text[4];
                                     unwrap_result(view.read(text, 4));
                                     CHECK(text == std::string("abc"));
                                     ++visit_count;
                                     buffers.clear();
                                     fixture.allocator.trim();
                                 }) == Error::none);
    CHECK(visit_count == 1);
    CHECK(fixture.device.live().memory == 0);
}

TEST_CASE("a recursively allocating hook stops at max_blocks or at depth 8") {
    static AllocatorFixture* current_fixture;
    static Pool pool;
    static Error innermost_error;
    AllocatorFixture fixture([](AllocatorOptions& options) {
        options.hooks.on_allocate_block = [](void*, const BlockInfo&) {
            const Error error =
                current_fixture->allocator.create_buffer(make_buffer_info(mib), {.pool = pool}).error();
            if (error != Error::none) innermost_error = error;
        };
    });
    current_fixture = &fixture;
    const std::uint32_t max_blocks = GENERATE(2U, 100U);
    pool = unwrap_result(fixture.allocator.create_pool(
        {.memory_type = SmallBar::device_type, .block_size = mib, .max_blocks = max_blocks}));
    CHECK(fixture.allocator.create_buffer(make_buffer_info(mib), {.pool = pool}));
    CHECK(innermost_error == (max_blocks == 2 ? Error::pool_full : Error::nested_call));
    CHECK(fixture.get_driver_allocation_count() == std::min(max_blocks, 8U));
    pool.reset();
}

TEST_CASE("a leak hook may reset handles and query usage, and gets nested_call from allocations") {
    static AllocatorFixture* current_fixture;
    static std::vector<Buffer> leaked;
    AllocatorFixture fixture([](AllocatorOptions& options) {
        options.destruction = Destruction::deferred;
        options.hooks.on_problem = [](void*, const char*, const AllocationView&) {
            CHECK(current_fixture->allocator.usage().allocations == 3);
            CHECK(current_fixture->allocator.create_buffer(make_buffer_info(kib)).error() ==
                  Error::nested_call);
            CHECK(current_fixture->allocator.create_pool({}).error() == Error::nested_call);
            leaked.clear();
        };
    });
    current_fixture = &fixture;
    leaked = fixture.create_buffers(3, kib);
    fixture.allocator = {};
    CHECK(leaked.empty());
}

TEST_CASE("walk visitors on two threads allocate, drain and trim concurrently with a third thread",
          "[threads]") {
    AllocatorFixture fixture(defer_destruction);
    const std::vector<Buffer> buffers =
        fixture.create_buffers(4, kib, {.movable = true, .flags = {.required = mappable}});
    std::atomic<int> visit_count = 0;
    const auto use_allocator = [&] {
        fixture.create_buffer(2 * mib, {.name = "transient"});
        fixture.allocator.drain();
        fixture.allocator.trim();
    };
    const auto walk_repeatedly = [&] {
        for (int count = 0; count < 20; ++count) {
            fixture.allocator.walk([](const BlockInfo&) {},
                                   [&](const AllocationView& view) {
                                       if (view.is_movable()) ++visit_count;
                                       use_allocator();
                                   });
        }
    };
    {
        const std::jthread first_walker(walk_repeatedly);
        const std::jthread second_walker(walk_repeatedly);
        for (int count = 0; count < 200; ++count) use_allocator();
    }
    CHECK(visit_count == 2 * 20 * 4);
}

}  // namespace ashlar::test
