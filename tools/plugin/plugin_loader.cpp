#include "plugin/plugin_loader.hpp"

#include "plugin/plugin_scope.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <format>

namespace ashlar::tools {
namespace {

/// A name must be usable in `--algorithms`, and distinct from the parameters that follow it after '@'.
bool is_valid_name(std::string_view name) {
    const auto is_valid = [](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view("+-._").contains(c);
    };
    return !name.empty() && name.size() <= 64 && std::ranges::all_of(name, is_valid);
}

}  // namespace

std::string Plugin::format_name() const {
    return descriptor.name ? std::format("plug-in '{}' ({})", descriptor.name, file.string())
                           : "plug-in " + file.string();
}

Plugin load_plugin(const std::filesystem::path& file) {
    const Plugin unnamed{file};
    const auto require = [&](bool condition, const std::string& cause) {
        if (!condition) throw std::runtime_error(unnamed.format_name() + ": " + cause);
    };
    const PluginScope scope(&unnamed);  // for its static constructors

    // dlopen would search the library path for a name without a slash.
    void* const library = dlopen(absolute(file).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!library) require(false, std::string("can't be loaded: ") + dlerror());
    const auto get_descriptor = reinterpret_cast<decltype(&ashlar_get_plugin_descriptor)>(
        dlsym(library, "ashlar_get_plugin_descriptor"));
    require(get_descriptor, "exports no ashlar_get_plugin_descriptor; add ASHLAR_PLUGIN(...) to its source");

    const plugin::Descriptor& descriptor = *get_descriptor();
    require(descriptor.version == std::string_view(ASHLAR_PLUGIN_VERSION),
            std::format("was built for Ashlar {}, but this is {}; rebuild it", descriptor.version,
                        ASHLAR_PLUGIN_VERSION));
    require(descriptor.name && is_valid_name(descriptor.name),
            "its name must be 1 to 64 letters, digits or characters of \"+-._\"");
    require(!descriptor.algorithm != !descriptor.peer, "its descriptor must set either algorithm or peer");
    return {file, descriptor};
}

}  // namespace ashlar::tools
