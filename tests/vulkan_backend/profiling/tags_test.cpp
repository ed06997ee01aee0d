#include "support/counting_host.hpp"
#include "support/fragmentation.hpp"
#include "support/threads.hpp"
#include "vulkan_backend/profiling/helpers.hpp"

namespace ashlar::test {
namespace {

using UsageValues = std::array<std::uint64_t, 3>;

/// Live bytes, peak bytes and allocation count.
UsageValues get_usage_values(Tag tag) {
    const TagUsage usage = tag.get_usage();
    return {usage.live_bytes, usage.peak_bytes, usage.allocation_count};
}

TEST_CASE("create_tag returns one tag per name, and rejects an empty name") {
    AllocatorFixture fixture;
    std::string name = "textures";
    const Tag textures = unwrap_result(fixture.allocator.create_tag(name.c_str()));
    name = "meshes";
    const Tag meshes = unwrap_result(fixture.allocator.create_tag(name.c_str()));
    CHECK(unwrap_result(fixture.allocator.create_tag("textures")) == textures);
    CHECK(meshes != textures);
    CHECK(fixture.allocator.create_tag(nullptr).error() == Error::missing_data);
    CHECK(fixture.allocator.create_tag("").error() == Error::missing_data);

    std::vector<std::string> names;
    fixture.allocator.for_each_tag([&](Tag tag) { names.emplace_back(tag.get_name()); });
    CHECK(names == std::vector<std::string>{"textures", "meshes"});

    Tag().set_soft_budget({.bytes = 1});
    CHECK(Tag().get_name() == nullptr);
    CHECK(Tag().get_soft_budget_bytes() == UINT64_MAX);
    CHECK(get_usage_values(Tag()) == UsageValues{});
}

TEST_CASE("tag counters equal a model under creation, retagging, compaction and destruction") {
    const bool records_origins = GENERATE(false, true);
    AllocatorFixture fixture([&](AllocatorOptions& options) { options.record_origins = records_origins; });
    const std::array tags{Tag(), unwrap_result(fixture.allocator.create_tag("first")),
                          unwrap_result(fixture.allocator.create_tag("second"))};
    SlicePool pool = unwrap_result(SlicePool::create(fixture.allocator, {.buffer_size = mib}));
    struct Item {
        Allocation allocation;
        Slice slice;
        std::size_t tag_index = 0;
    };
    std::array<Item, 64> items;
    std::array<std::uint64_t, 3> peak_bytes{};
    std::mt19937_64 random(1);
    for (int step = 0; step < 2000; ++step) {
        Item& item = items[random() % items.size()];
        item.tag_index = random() % tags.size();
        const Tag tag = tags[item.tag_index];
        if (item.allocation && random() % 2 == 0) {
            unwrap_result(item.allocation.set_tag(tag));
        } else if (item.slice && random() % 2 == 0) {
            unwrap_result(item.slice.set_tag(tag));
        } else if (item.allocation || item.slice) {
            item = {};
        } else {
            const bool uses_scope = random() % 2 == 0;
            const TagScope scope(uses_scope ? tag : Tag());
            const Tag explicit_tag = uses_scope ? Tag() : tag;
            if (random() % 3 == 0) {
                item.slice = unwrap_result(pool.allocate(sample_mixed_size(random), 1, explicit_tag));
            } else {
                item.allocation = fixture.create_buffer(sample_mixed_size(random),
                                                        {.movable = random() % 2 == 0,
                                                         .name = random() % 4 == 0 ? "named" : nullptr,
                                                         .tag = explicit_tag});
            }
        }
        if (step % 200 == 0) run_compaction(fixture.allocator);

        std::array<UsageValues, 3> expected{};
        for (const Item& other : items) {
            if (!other.allocation && !other.slice) continue;
            expected[other.tag_index][0] += other.allocation.size() + other.slice.size();
            ++expected[other.tag_index][2];
        }
        for (std::size_t index = 1; index < tags.size(); ++index) {
            expected[index][1] = peak_bytes[index] = std::max(peak_bytes[index], expected[index][0]);
            REQUIRE(get_usage_values(tags[index]) == expected[index]);
        }
        if (item.allocation) REQUIRE(item.allocation.get_tag() == tag);
        if (item.slice) REQUIRE(item.slice.get_tag() == tag);
    }
}

TEST_CASE("an explicit tag overrides a slice pool's, which overrides the innermost scope's") {
    AllocatorFixture fixture;
    const Tag outer = unwrap_result(fixture.allocator.create_tag("outer"));
    const Tag inner = unwrap_result(fixture.allocator.create_tag("inner"));
    const Tag pooled = unwrap_result(fixture.allocator.create_tag("pooled"));
    SlicePool pool = unwrap_result(SlicePool::create(fixture.allocator, {.tag = pooled}));
    const TagScope outer_scope(outer);
    {
        const TagScope inner_scope(inner);
        CHECK(unwrap_result(pool.allocate(100)).get_tag() == pooled);
        CHECK(inner.get_usage().peak_bytes == 0);  // not the pool's buffer
        CHECK(unwrap_result(pool.allocate(100, 1, outer)).get_tag() == outer);
        CHECK(fixture.create_image(make_image_info(16, 16)).get_tag() == inner);
        CHECK(fixture.create_buffer(kib, {.tag = pooled}).get_tag() == pooled);
    }
    CHECK(fixture.create_buffer(kib).get_tag() == outer);
    Tag other_thread_tag = outer;
    run_on_threads(1, [&](unsigned) { other_thread_tag = fixture.create_buffer(kib).get_tag(); });
    CHECK(other_thread_tag == Tag());
}

TEST_CASE("another allocator's tag is an error as an argument, and is ignored as a scope") {
    AllocatorFixture owner;
    AllocatorFixture fixture([records_origins = GENERATE(false, true)](AllocatorOptions& options) {
        options.record_origins = records_origins;
    });
    const Tag tag = unwrap_result(owner.allocator.create_tag("foreign"));
    SlicePool pool = unwrap_result(SlicePool::create(fixture.allocator));
    CHECK(fixture.allocator.create_buffer(make_buffer_info(kib), {.tag = tag}).error() ==
          Error::wrong_allocator);
    CHECK(fixture.create_buffer(kib).set_tag(tag).error() == Error::wrong_allocator);
    CHECK(pool.allocate(100, 1, tag).error() == Error::wrong_allocator);
    CHECK(unwrap_result(pool.allocate(100)).set_tag(tag).error() == Error::wrong_allocator);
    CHECK(SlicePool::create(fixture.allocator, {.tag = tag}).error() == Error::wrong_allocator);
    CHECK(Buffer().set_tag(tag).error() == Error::not_allocated);
    CHECK(Slice().set_tag(tag).error() == Error::not_allocated);

    unwrap_result(fixture.allocator.create_tag("own"));
    const TagScope scope(tag);
    CHECK(fixture.create_buffer(kib).get_tag() == Tag());
    CHECK(tag.get_usage().peak_bytes == 0);
}

TEST_CASE("a tag counts an allocation until its deferred destruction, and an alias only after set_tag") {
    AllocatorFixture fixture([](AllocatorOptions& options) { options.destruction = Destruction::deferred; });
    const Tag tag = unwrap_result(fixture.allocator.create_tag("targets"));
    const TagScope scope(tag);
    Allocation memory =
        unwrap_result(fixture.allocator.allocate(make_requirements(mib), {.may_alias = true}));
    auto alias = unwrap_result(fixture.allocator.create_buffer_alias(memory, make_buffer_info(kib)));
    CHECK(get_usage_values(tag) == UsageValues{mib, mib, 1});
    unwrap_result(alias.set_tag(tag));
    alias.reset();
    memory.reset();
    CHECK(get_usage_values(tag) == UsageValues{mib + kib, mib + kib, 2});
    fixture.allocator.drain();
    CHECK(get_usage_values(tag) == UsageValues{0, mib + kib, 0});
}

TEST_CASE("on_exceeded is called once per crossing of the soft budget, and may free") {
    AllocatorFixture fixture;
    const Tag tag = unwrap_result(fixture.allocator.create_tag("textures"));
    struct Streamer {
        std::vector<std::uint64_t> reported_bytes;
        Buffer evictable;
    } streamer;
    SoftBudget budget{2 * mib, &streamer, [](void* context, Tag exceeded_tag) {
                          auto& self = *static_cast<Streamer*>(context);
                          self.reported_bytes.push_back(exceeded_tag.get_usage().live_bytes);
                          self.evictable.reset();
                      }};
    tag.set_soft_budget(budget);
    CHECK(tag.get_soft_budget_bytes() == 2 * mib);

    std::vector<Buffer> buffers = fixture.create_buffers(2, mib, {.tag = tag});
    CHECK(streamer.reported_bytes.empty());
    fixture.create_buffers(3, mib, {.tag = tag});
    CHECK(streamer.reported_bytes == std::vector{3 * mib});

    streamer.evictable = std::move(buffers[0]);
    buffers[0] = fixture.create_buffer(kib, {.tag = tag});
    CHECK(tag.get_usage().live_bytes == mib + kib);
    budget.bytes = mib;
    tag.set_soft_budget(budget);
    CHECK(streamer.reported_bytes == std::vector{3 * mib, 2 * mib + kib, mib + kib});
}

TEST_CASE("tagging an allocation or a slice allocates no host memory") {
    CountingHost host;
    AllocatorFixture fixture(
        [&](AllocatorOptions& options) { options.host_memory = host.get_host_memory(); });
    const Tag tag = unwrap_result(fixture.allocator.create_tag("meshes"));
    SlicePool pool = unwrap_result(SlicePool::create(fixture.allocator));
    const Buffer first_buffer = fixture.create_buffer(kib);
    const Slice first_slice = unwrap_result(pool.allocate(kib));
    const std::size_t call_count = host.get_call_count();
    const Buffer buffer = fixture.create_buffer(kib, {.tag = tag});
    const Slice slice = unwrap_result(pool.allocate(kib, 1, tag));
    CHECK(host.get_call_count() == call_count);
    CHECK(tag.get_usage().live_bytes == 2 * kib);
}

TEST_CASE("vk_mem_alloc.h allocations get tags and origins from scopes and from set_tag") {
    const bool records_origins = GENERATE(false, true);
    const DropInFixture fixture([&](AllocatorOptions& options) { options.record_origins = records_origins; });
    const Tag textures = unwrap_result(native_allocator(fixture.allocator).create_tag("textures"));
    const Tag meshes = unwrap_result(native_allocator(fixture.allocator).create_tag("meshes"));
    vmaSetCurrentFrameIndex(fixture.allocator, 17);
    const TagScope tag_scope(textures);
    const OriginScope origin_scope;
    const std::uint32_t scope_line = __LINE__ - 1;
    VmaAllocation allocation = fixture.allocate_memory(kib);
    CHECK(get_usage_values(textures) == UsageValues{kib, kib, 1});

    unwrap_result(set_tag(fixture.allocator, allocation, meshes));
    CHECK(get_usage_values(textures) == UsageValues{0, kib, 0});
    const nlohmann::json dumped = list_dumped_allocations(native_allocator(fixture.allocator)).at(0);
    CHECK(dumped.at("Tag") == "meshes");
    CHECK(dumped.value("Origin", "") == (records_origins ? std::format("{}:{}", __FILE__, scope_line) : ""));
    CHECK(dumped.value("Frame", -1) == (records_origins ? 17 : -1));

    vmaFreeMemory(fixture.allocator, allocation);
    CHECK(get_usage_values(meshes) == UsageValues{0, kib, 0});
    CHECK(set_tag(fixture.allocator, allocation, meshes).error() == Error::not_allocated);
}

TEST_CASE("the dump lists the live slices of a buffer by offset, with escaped tags and origins") {
    AllocatorFixture fixture(enable_origins);
    const Tag tag = unwrap_result(fixture.allocator.create_tag("\"quoted\"\n"));
    SlicePool pool = unwrap_result(SlicePool::create(fixture.allocator));
    unwrap_result(fixture.allocator.advance(3, 0));
    const Slice first = unwrap_result(pool.allocate(1234, 1, tag, {"C:\\game\\mesh.cpp", 12}));
    Slice freed = unwrap_result(pool.allocate(100));
    const Slice last = unwrap_result(pool.allocate(77, 1, {}, {}));
    freed.reset();

    const nlohmann::json expected = {{{"Offset", first.offset()},
                                      {"Size", 1234},
                                      {"Tag", "\"quoted\"\n"},
                                      {"Origin", "C:\\game\\mesh.cpp:12"},
                                      {"Frame", 3}},
                                     {{"Offset", last.offset()}, {"Size", 77}, {"Frame", 3}}};
    CHECK(list_dumped_allocations(fixture.allocator).at(0).at("Slices") == expected);
}

TEST_CASE("tags are created, counted, read and dumped on several threads", "[threads]") {
    AllocatorFixture fixture([records_origins = GENERATE(false, true)](AllocatorOptions& options) {
        options.record_origins = records_origins;
    });
    constexpr unsigned thread_count = 3;
    std::array<std::vector<Buffer>, thread_count> buffers;
    run_on_threads(thread_count, [&](unsigned thread_index) {
        for (int step = 0; step < 100; ++step) {
            const Tag tag = unwrap_result(fixture.allocator.create_tag(step % 2 == 0 ? "even" : "odd"));
            Buffer buffer = fixture.create_buffer(kib, {.tag = tag});
            if (step % 4 == 1) unwrap_result(buffer.set_tag({}));
            if (step % 4 == 0) buffers[thread_index].push_back(std::move(buffer));
            SlicePool pool = unwrap_result(SlicePool::create(fixture.allocator, {.buffer_size = kib}));
            const Slice slice = unwrap_result(pool.allocate(100, 1, tag));
            if (step % 10 != 0) continue;
            unwrap_result(json_dump(fixture.allocator));
            unwrap_result(format_leak_report(fixture.allocator));
            unwrap_result(format_out_of_memory_report(fixture.allocator));
        }
    });
    const TagUsage usage = unwrap_result(fixture.allocator.create_tag("even")).get_usage();
    CHECK(usage.live_bytes == 25 * kib * thread_count);
    CHECK(usage.allocation_count == 25 * thread_count);
    CHECK(unwrap_result(fixture.allocator.create_tag("odd")).get_usage().live_bytes == 0);
}

}  // namespace
}  // namespace ashlar::test
