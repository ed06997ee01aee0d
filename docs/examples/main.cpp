// A headless GPU-driven renderer. It renders the same frames with and without defragmentation and forced
// staging, checks that the final images are equal, and saves one. renderer.cpp contains all Ashlar calls.
#include "device/vulkan_device.hpp"
#include "renderer.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

#include <format>
#include <iostream>
#include <stdexcept>

namespace example {
namespace {

void require(bool condition, const std::string& message) {
    if (!condition) throw std::runtime_error(message);
}

void render_all_configurations(const Device& device, const std::string& file) {
    const World world = make_world();
    ObjectOwner objects(device);
    const Pipelines pipelines(device, objects);
    std::vector<std::byte> first;
    for (const Settings settings : {Settings{false, false}, {false, true}, {true, false}, {true, true}}) {
        const RenderResult result = render(device, pipelines, world, settings);
        std::cout << std::format(
            "defragmentation {} forced staging {} drew {} of {} objects, {} moves, {} MiB of staging, {} MiB "
            "committed\n",
            settings.defragment ? "on, " : "off,", settings.always_stage ? "on: " : "off:", result.draw_count,
            result.objects, result.moves, result.staging_bytes >> 20, result.committed_bytes >> 20);
        if (first.empty()) {
            for (const auto& [name, bytes] : result.tag_bytes)
                std::cout << std::format("  {}: {} KiB\n", name, bytes >> 10);
            std::cout << std::format("  aliasing saves {} KiB\n", result.aliasing_saved_bytes >> 10);
            first = result.pixels;
            require(stbi_write_png(file.c_str(), image_extent.width, image_extent.height, 4, first.data(),
                                   0) != 0,
                    "could not write " + file);
        }
        require(result.pixels == first, "the picture differs from the first");
        require(result.draw_count > 0 && result.draw_count < result.objects, "culling kept all or nothing");
        require(result.moves > 0 || !settings.defragment, "the defragmenter moved nothing");
    }
}

void run(bool validate, const std::string& file) {
    const ashlar::tools::VulkanDevice device({.validate = validate});
    std::cout << device.name << '\n';
    const ashlar::tools::EnabledFeatures& features = device.features;
    require(device.api_version >= VK_API_VERSION_1_2 && features.buffer_device_address &&
                features.draw_indirect_count && features.multi_draw_indirect &&
                features.draw_indirect_first_instance,
            "this needs Vulkan 1.2 with bufferDeviceAddress, drawIndirectCount, multiDrawIndirect and "
            "drawIndirectFirstInstance");
    render_all_configurations(device, file);
    for (const std::string& message : device.validation_errors()) std::cerr << message << '\n';
    require(device.validation_errors().empty(), "the validation layer reported an error");
    std::cout << "All four pictures are the same" << (validate ? ", with no validation message: " : ": ")
              << file << '\n';
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) try {
    const bool validate = argc > 1 && std::string_view(argv[1]) == "--validate";
    if (argc != (validate ? 3 : 2) || argv[argc - 1][0] == '-') {
        std::cerr << "usage: ashlar-example [--validate] PICTURE.png\n";
        return 2;
    }
    example::run(validate, argv[argc - 1]);
    return 0;
} catch (const std::exception& error) {
    std::cerr << "ashlar-example: " << error.what() << '\n';
    return 1;
}
