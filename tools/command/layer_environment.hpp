#pragma once

namespace ashlar::tools::command {

enum class LayerPosition { near_program, near_driver };

/// Sets the loader's environment variables, so that child processes load a bundled layer. `position` is
/// relative to the layers that the environment has already.
void enable_layer(const char* layer_name, const char* manifest_file_name, LayerPosition position);

}  // namespace ashlar::tools::command
