#include "command/layer_environment.hpp"

#include "command/bundled.hpp"

#include <cstdlib>

namespace ashlar::tools::command {

void enable_layer(const char* layer_name, const char* manifest_file_name, LayerPosition position) {
    const auto add_to_variable = [&](const char* name, std::string value) {
        if (const char* rest = std::getenv(name); rest && *rest)
            value = position == LayerPosition::near_program ? value + ":" + rest : rest + (":" + value);
        setenv(name, value.c_str(), 1);
    };
    // The loader ignores the second variable if the first is set. Some versions order the layers by their
    // manifests in it, and others by their names in VK_INSTANCE_LAYERS.
    add_to_variable(std::getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH",
                    find_layer_directory() / manifest_file_name);
    add_to_variable("VK_INSTANCE_LAYERS", layer_name);
}

}  // namespace ashlar::tools::command
