#include "specification/fixtures.hpp"

namespace ashlar::test {

TEST_CASE("a 1.1 instance gets no core 1.3 call when the allocator is given the device's version") {
    tools::SimulatedOptions options{.report_renderdoc = true, .instance_api_version = VK_API_VERSION_1_1};
    options.features.tooling_info = GENERATE(false, true);
    const tools::DeviceLayout layout = load_layout("apple-m2-moltenvk");
    SimulatedVmaFixture vma(options, layout);
    REQUIRE(vma.try_image(make_transient_attachment_info(),
                          {.usage = VMA_MEMORY_USAGE_GPU_LAZILY_ALLOCATED}) == VK_SUCCESS);
    const bool is_lazy = (vma.last_memory.properties & VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT) != 0;
    CHECK(is_lazy == !options.features.tooling_info);  // the extension still detects RenderDoc
    const AllocatorFixture native(layout, {}, options);
    CHECK(native.device.validation_errors() == no_messages);
}

}  // namespace ashlar::test
