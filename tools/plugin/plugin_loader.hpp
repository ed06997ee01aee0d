#pragma once

#include <ashlar/peer.hpp>
#include <ashlar/placement.hpp>
#include <ashlar/plugin_descriptor.hpp>

#include <filesystem>
#include <string>

namespace ashlar::tools {

/// A loaded plug-in. It is never unloaded.
struct Plugin {
    std::filesystem::path file;
    plugin::Descriptor descriptor;

    /// Such as "plug-in 'worst-fit' (build/worst-fit.so)".
    std::string format_name() const;
};

/// Throws a `std::runtime_error` that names `file` if it is not a plug-in of this version.
Plugin load_plugin(const std::filesystem::path& file);

}  // namespace ashlar::tools
