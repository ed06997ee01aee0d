// Listeners and budget callbacks that call the library.
#include "vulkan_backend/profiling/helpers.hpp"

namespace ashlar::test {
namespace {

using EventHandler = std::function<void(const Event&)>;

AllocatorFixture::ConfigureOptions add_listener(EventHandler& handler) {
    return [&](AllocatorOptions& options) {
        options.listeners[0] = {&handler, [](void* context, const Event& event) {
                                    (*static_cast<EventHandler*>(context))(event);
                                }};
    };
}

SoftBudget make_soft_budget(std::uint64_t bytes, std::function<void()>& on_exceeded) {
    return {bytes, &on_exceeded,
            [](void* context, Tag) { (*static_cast<std::function<void()>*>(context))(); }};
}

TEST_CASE("the event of an allocation that exceeds a soft budget precedes the frees of on_exceeded") {
    std::vector<EventType> types;
    EventHandler handler = [&](const Event& event) {
        if (event.tag) types.push_back(event.type);
    };
    AllocatorFixture fixture(add_listener(handler));
    const Tag tag = unwrap_result(fixture.allocator.create_tag("textures"));
    Buffer evictable = fixture.create_buffer(mib, {.tag = tag});
    std::function<void()> evict = [&] { evictable.reset(); };
    tag.set_soft_budget(make_soft_budget(mib, evict));

    const Buffer buffer = fixture.create_buffer(kib, {.tag = tag});
    CHECK(types == std::vector{EventType::allocate, EventType::allocate, EventType::free});
}

TEST_CASE("a listener of a retag event reads current counters, and may change the tag again") {
    Buffer* retagged = nullptr;
    std::vector<std::uint64_t> live_bytes;
    EventHandler handler = [&](const Event& event) {
        if (event.type != EventType::retag || !event.tag) return;
        live_bytes.push_back(event.tag.get_usage().live_bytes);
        unwrap_result(retagged->set_tag({}));
        live_bytes.push_back(event.tag.get_usage().live_bytes);
    };
    AllocatorFixture fixture(add_listener(handler));
    Buffer buffer = fixture.create_buffer(mib);
    retagged = &buffer;
    unwrap_result(buffer.set_tag(unwrap_result(fixture.allocator.create_tag("textures"))));
    CHECK(live_bytes == std::vector<std::uint64_t>{mib, 0});
}

TEST_CASE("on_exceeded cannot change the graph whose update_graph called it") {
    AllocatorFixture fixture;
    const Tag tag = unwrap_result(fixture.allocator.create_tag("targets"));
    const VkBufferCreateInfo info = make_buffer_info(mib);
    TransientResourceInfo resource{.buffer = &info};
    TransientResources resources = unwrap_result(TransientResources::create(fixture.allocator));
    unwrap_result(resources.update_graph({&resource, 1}));

    Error nested_error = Error::none;
    std::function<void()> shrink_graph = [&] {
        resources.clear_graph();
        nested_error = resources.update_graph({}).error();
    };
    tag.set_soft_budget(make_soft_budget(0, shrink_graph));
    resource.tag = tag;
    unwrap_result(resources.update_graph({&resource, 1}));
    CHECK(nested_error == Error::nested_call);
    CHECK(fixture.allocator.create_buffer_alias(resources.get_resource(0).memory, info));
}

}  // namespace
}  // namespace ashlar::test
