#pragma once

#include "layout/layout.hpp"

#include <expected>

namespace ashlar::tools::emulation {

/// The index of the real memory type behind each type of `emulated`. The error names a type that has none.
std::expected<std::vector<std::uint32_t>, std::string> select_backing_types(const DeviceLayout& emulated,
                                                                            const DeviceLayout& real,
                                                                            const EnabledFeatures& features);

}  // namespace ashlar::tools::emulation
