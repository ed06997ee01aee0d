#pragma once

#include "adapters/registry.hpp"

#include <optional>

namespace ashlar::tools::command {

/// One line that tells how to get the VMA plug-in.
inline constexpr std::string_view missing_vma_hint =
    "to add vma, install VMA 3's vk_mem_alloc.h (conda-forge: vulkan-memory-allocator), or configure with "
    "-DASHLAR_VMA_DIR=PREFIX, and build Ashlar again";

/// The allocators in `names` and those of `plugin_files`. With no names, also every built-in allocator and
/// bundled plug-in.
std::vector<AllocatorConfiguration> select_allocators(const std::vector<std::string>& names,
                                                      const std::vector<std::string>& plugin_files);

/// The allocator of `plugin_file` or of `name`, which must agree, or else the default.
AllocatorConfiguration select_allocator(const std::optional<std::string>& name,
                                        const std::optional<std::string>& plugin_file);

}  // namespace ashlar::tools::command
