#include "support/defragmenter_fixture.hpp"
#include "support/threads.hpp"
#include "vulkan_backend/profiling/event_model.hpp"
#include "vulkan_backend/profiling/helpers.hpp"

#include <atomic>
#include <thread>

namespace ashlar::test {
namespace {

/// The blocks and allocations that a walk finds, in the format of `EventModel::describe_objects`.
std::vector<std::string> describe_walked_objects(const Allocator& allocator) {
    std::vector<std::string> descriptions;
    allocator.walk(
        [&](const BlockInfo& block) {
            descriptions.push_back(
                EventModel::describe_object(ObjectType::block, block.memory, 0, block.size, nullptr, {}));
        },
        [&](const AllocationView& view) {
            descriptions.push_back(EventModel::describe_object(ObjectType::allocation, view.memory(),
                                                               view.offset(), view.size(), view.name(),
                                                               view.get_tag()));
        });
    std::ranges::sort(descriptions);
    return descriptions;
}

/// One thread's objects, and its random operations on them.
class RandomClient {
public:
    void run_operation(AllocatorFixture& fixture, SlicePool& pool, std::mt19937_64& random) {
        Item& item = items_[random() % items_.size()];
        const Tag tag =
            random() % 3 == 0
                ? Tag()
                : unwrap_result(fixture.allocator.create_tag(random() % 2 == 0 ? "first" : "second"));
        const std::string name = std::to_string(random() % 100);
        const std::uint64_t size = sample_log_uniform(random, 256, mib);
        const std::uint64_t operation = random() % 16;
        if (operation == 0) {
            if (item.buffer) unwrap_result(item.buffer.set_tag(tag));
            if (item.slice) unwrap_result(item.slice.set_tag(tag));
        } else if (operation == 1) {
            static_cast<void>(item.buffer.set_name(name.c_str()));  // fails if it is empty or moving
        } else if (operation == 2) {
            item.buffer.mark_used();
        } else if (operation < 8) {
            item = {};
        } else if (operation == 8) {
            // The alias keeps the memory alive after its handle is dropped.
            const Allocation memory = unwrap_result(
                fixture.allocator.allocate(make_requirements(4 * kib), {.may_alias = true, .tag = tag}));
            item = {.alias = unwrap_result(
                        fixture.allocator.create_buffer_alias(memory, make_buffer_info(kib), kib))};
            item.alias_description = EventModel::describe_object(ObjectType::alias, memory.memory(),
                                                                 memory.offset() + kib, kib, nullptr, {});
        } else if (operation < 11) {
            item = {.slice = unwrap_result(pool.allocate(size / 4, 12, tag))};
        } else {
            const Dedicated dedicated = random() % 32 == 0 ? Dedicated::always : Dedicated::automatic;
            item = {fixture.create_buffer(
                size, {.movable = true, .dedicated = dedicated, .name = name.c_str(), .tag = tag})};
        }
    }

    void mark_buffers_used() const {
        for (const Item& item : items_) item.buffer.mark_used();
    }

    /// Adds the objects that a walk does not visit.
    void describe_aliases_and_slices(std::vector<std::string>& descriptions) const {
        for (const Item& item : items_) {
            if (item.alias) descriptions.push_back(item.alias_description);
            if (!item.slice) continue;
            const BufferRef range(item.slice);
            descriptions.push_back(EventModel::describe_object(ObjectType::slice, range.buffer.memory(),
                                                               range.buffer.offset() + range.offset,
                                                               range.size, nullptr, item.slice.get_tag()));
        }
    }

private:
    struct Item {
        Buffer buffer;
        Slice slice;
        Alias<VkBuffer> alias;
        std::string alias_description;
    };

    std::array<Item, 128> items_;
};

void check_tag_counters(const Allocator& allocator, const EventModel& model) {
    allocator.for_each_tag([&](Tag tag) {
        std::uint64_t expected_bytes = 0;
        for (const auto& [id, object] : model.objects) expected_bytes += object.tag == tag ? object.size : 0;
        CHECK(tag.get_usage().live_bytes == expected_bytes);
    });
}

TEST_CASE("events alone reconstruct the state under threads, defragmentation and residency", "[threads]") {
    const unsigned seed = GENERATE(1U, 2U);
    EventModel model;
    {
        AllocatorFixture fixture([&](AllocatorOptions& options) {
            options.destruction = Destruction::deferred;
            options.policy.heap_limits[SmallBar::device_heap] = 16 * mib;
            options.policy.max_block_size = 4 * mib;
            options.listeners = {model.get_listener()};
            options.record_origins = seed % 2 == 0;
        });
        SlicePool pool =
            unwrap_result(SlicePool::create(fixture.allocator, {.buffer_size = mib, .idle_frames = 2}));
        std::array<RandomClient, 3> clients;
        Defragmenter defragmenter = unwrap_result(Defragmenter::create(fixture.allocator));
        Residency residency = unwrap_result(Residency::create(fixture.allocator, {.idle_frames = 1}));
        tools::FrameQueue queue(fixture.device);
        const auto run_frame = [&](const MoveLimits& limits) {
            VkCommandBuffer commands = queue.begin();
            unwrap_result(
                fixture.allocator.advance(queue.get_recording_frame(), queue.get_completed_frame()));
            unwrap_result(defragmenter.step(commands, limits, ignore_moves));
            unwrap_result(residency.step(commands, limits, ignore_moves));
            queue.submit();
        };
        // Whether a round has moves and migrations depends on the scheduling.
        const auto has_both_move_types = [&] {
            return model.event_counts[EventType::move] != 0 && model.event_counts[EventType::migrate] != 0;
        };
        for (unsigned round = 0; round < 4 || (round < 64 && !has_both_move_types()); ++round) {
            std::atomic<std::size_t> running_count = clients.size();
            run_on_threads(clients.size() + 1, [&](unsigned index) {
                if (index == clients.size()) {
                    while (running_count != 0) run_frame({.max_moves = 8});
                    return;
                }
                const std::shared_ptr<void> on_exit(nullptr, [&](void*) { --running_count; });
                std::mt19937_64 random(100 * seed + 10 * round + index);
                for (int count = 0; count < 400; ++count) clients[index].run_operation(fixture, pool, random);
            });
            for (int count = 0; count < 8; ++count) {
                clients[round % clients.size()].mark_buffers_used();
                run_frame({});
            }
            defragmenter.stop();
            queue.wait_idle();
            fixture.allocator.drain();
            fixture.allocator.drain();  // the parents of the aliases that the first call destroyed

            std::vector<std::string> expected = describe_walked_objects(fixture.allocator);
            for (const RandomClient& client : clients) client.describe_aliases_and_slices(expected);
            std::ranges::sort(expected);
            REQUIRE(model.errors == no_messages);
            REQUIRE(model.describe_objects() == expected);
            check_tag_counters(fixture.allocator, model);
        }
    }
    CHECK(model.errors == no_messages);
    CHECK(model.objects.empty());
    for (const EventType type :
         {EventType::move, EventType::migrate, EventType::rename, EventType::retag, EventType::frame})
        CHECK(model.event_counts[type] > 0);
}

TEST_CASE("events follow skipped moves, and sources that are freed in a pass or by a listener") {
    EventModel model;
    std::vector<Allocation> allocations;
    const auto free_some_sources = [](void* context, const Event& event) {
        if (event.type != EventType::move || event.size % 3 != 0) return;
        for (Allocation& allocation : *static_cast<std::vector<Allocation>*>(context)) {
            if (allocation.memory() == event.previous_location.memory &&
                allocation.offset() == event.previous_location.offset)
                allocation.reset();
        }
    };
    AllocatorFixture fixture([&](AllocatorOptions& options) {
        options.listeners = {model.get_listener(), {}, {&allocations, free_some_sources}};
    });
    allocations = allocate_fragmented(fixture.allocator, 600, sample_mixed_size);
    const MoveTotals totals = run_compaction(fixture.allocator, {}, [&](Move& move) {
        if (move.source.size() % 31 == 0) return move.skip();
        if (move.source.size() % 5 == 0)
            std::ranges::find_if(allocations, [&](const AllocationView& view) {
                return view == move.source;
            })->reset();
    });
    CHECK(totals.moves > 0);
    CHECK(model.event_counts[EventType::move] > totals.moves);  // includes the reverted ones
    CHECK(model.errors == no_messages);
    CHECK(model.describe_objects() == describe_walked_objects(fixture.allocator));
    allocations.clear();
}

TEST_CASE("roll_back sends a move event for each reverted move") {
    EventModel model;
    DefragmenterFixture fixture(
        [&](AllocatorOptions& options) { options.listeners = {model.get_listener()}; });
    const std::vector<Buffer> buffers = create_fragmented_buffers(fixture, 200, 256 * kib);
    const MoveTotals totals =
        unwrap_result(fixture.defragmenter.step(fixture.begin_frame(), {}, ignore_moves));
    unwrap_result(fixture.defragmenter.roll_back(ignore_moves));
    fixture.defragmenter.stop();
    fixture.allocator.drain();
    CHECK(totals.moves > 0);
    CHECK(model.event_counts[EventType::move] == 2 * totals.moves);
    CHECK(model.errors == no_messages);
    CHECK(model.describe_objects() == describe_walked_objects(fixture.allocator));
}

TEST_CASE("leaked objects get their free events at the shutdown, and none when they are dropped later") {
    EventModel model;
    AllocatorFixture fixture([&](AllocatorOptions& options) {
        options.listeners = {model.get_listener()};
        options.record_origins = true;
    });
    {
        const TagScope scope(unwrap_result(fixture.allocator.create_tag("leaks")));
        const Buffer buffer = fixture.create_buffer(64 * kib);
        const auto alias =
            unwrap_result(fixture.allocator.create_buffer_alias(buffer, make_buffer_info(kib)));
        const Slice slice = unwrap_result(unwrap_result(SlicePool::create(fixture.allocator)).allocate(1234));
        fixture.allocator = {};
        CHECK(model.objects.empty());
    }
    CHECK(model.errors == no_messages);
    CHECK(std::exchange(fixture.problems, {}).size() == 4);  // with the slice's buffer
}

TEST_CASE("vk_mem_alloc.h sends allocation, rename and frame events") {
    EventModel model;
    const DropInFixture fixture(
        [&](AllocatorOptions& options) { options.listeners = {model.get_listener()}; });
    VmaAllocation allocation = fixture.allocate_memory(kib);
    vmaSetAllocationName(fixture.allocator, allocation, "renamed");
    vmaSetCurrentFrameIndex(fixture.allocator, 1);
    CHECK(model.describe_objects() == describe_walked_objects(native_allocator(fixture.allocator)));
    vmaFreeMemory(fixture.allocator, allocation);
    CHECK(model.describe_objects() == describe_walked_objects(native_allocator(fixture.allocator)));
    CHECK(model.event_counts[EventType::frame] == 1);
    CHECK(model.errors == no_messages);
}

TEST_CASE("a listener that always allocates stops at depth 8") {
    static SlicePool pool;
    static Error innermost_error;
    AllocatorFixture fixture([](AllocatorOptions& options) {
        options.listeners[0].on_event = [](void*, const Event& event) {
            if (event.type != EventType::allocate || event.object_type != ObjectType::slice) return;
            if (const Error error = pool.allocate(100).error(); error != Error::none) innermost_error = error;
        };
    });
    pool = unwrap_result(SlicePool::create(fixture.allocator));
    CHECK(pool.allocate(100));
    CHECK(innermost_error == Error::nested_call);
    pool = {};
}

}  // namespace
}  // namespace ashlar::test
