// The choice of real memory types, with bundled layouts in the role of the real driver.
#include "emulation/backing_types.hpp"
#include "support/catch.hpp"

namespace ashlar::tools::emulation {
namespace {

constexpr const char* layout_directory = ASHLAR_SOURCE_DIR "/data/devices";

auto select_for_layouts(const std::string& emulated, const std::string& real,
                        const EnabledFeatures& features = {}) {
    return select_backing_types(find_layout(emulated, layout_directory), find_layout(real, layout_directory),
                                features);
}

}  // namespace

TEST_CASE("A backing type has at least the emulated type's properties, and is coherent if it can be mapped") {
    constexpr VkFlags compared_flags =
        VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    for (const std::string& emulated_name : list_bundled_layouts(layout_directory)) {
        const DeviceLayout emulated = find_layout(emulated_name, layout_directory);
        for (const std::string& real_name : list_bundled_layouts(layout_directory)) {
            CAPTURE(emulated_name, real_name);
            const DeviceLayout real = find_layout(real_name, layout_directory);
            const auto types = select_backing_types(emulated, real, {});
            if (real_name == "swiftshader" || real_name == emulated_name) REQUIRE(types.has_value());
            for (std::size_t type = 0; types && type < emulated.types.size(); ++type) {
                const VkFlags flags = emulated.types[type].propertyFlags;
                const VkFlags real_flags = real.types[types->at(type)].propertyFlags;
                CHECK((flags & compared_flags & ~real_flags) == 0);
                CHECK((real_flags &
                       (VK_MEMORY_PROPERTY_PROTECTED_BIT | VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT)) == 0);
                if (flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT)
                    CHECK(real_flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
            }
        }
    }
}

TEST_CASE("Among real types with equal flags, a type for optimal images gets one that accepts them") {
    CHECK(select_for_layouts("nvidia-gtx-1660-small-bar", "nvidia-gtx-960m-granularity-64k") ==
          std::vector<std::uint32_t>{1, 8, 9, 10, 11});
}

TEST_CASE("A cached non-coherent type gets a cached real type if there is one") {
    const DeviceLayout real = find_layout("intel-uhd-windows", layout_directory);
    const std::uint32_t type = select_for_layouts("arm-mali-g68", "intel-uhd-windows").value().at(1);
    CHECK(real.types[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
}

TEST_CASE("A layout is rejected with the type that has no backing") {
    CHECK(select_for_layouts("apple-m2-moltenvk", "nvidia-rtx-4060-laptop-rebar").error() ==
          "memory type 1 needs a real type that is device-local, host-visible, coherent, cached, and there "
          "is none");
    CHECK(select_for_layouts("arm-mali-g68", "swiftshader", {.protected_memory = true}).error() ==
          "memory type 3 needs a real type that is device-local, protected, and there is none");
}

}  // namespace ashlar::tools::emulation
