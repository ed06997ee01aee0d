// The parameters that `--set KEY=VALUE,VALUE` sweeps.
#pragma once

#include "adapters/registry.hpp"

namespace ashlar::tools {

/// One parameter and its values, which are distinct and normalised.
struct Setting {
    std::string key;
    std::vector<std::string> values;
};

/// Parses each "KEY=VALUE,VALUE", and merges those with equal keys. Throws `std::invalid_argument`.
std::vector<Setting> parse_settings(std::span<const std::string> texts);

/// Each allocator with each combination of the values of the settings that it has. Throws
/// `std::invalid_argument` if a setting applies to none, or if the result would be too large.
std::vector<AllocatorConfiguration> apply_settings(std::vector<AllocatorConfiguration> configurations,
                                                   std::span<const Setting> settings);

std::vector<std::string_view> list_parameter_keys();

}  // namespace ashlar::tools
