// Exports a placement algorithm as a plug-in of the ashlar command. See docs/new-algorithm.md.
#pragma once

#include <ashlar/indexed_placement.hpp>
#include <ashlar/plugin_descriptor.hpp>

namespace ashlar::plugin {

inline Descriptor describe_algorithm(const Algorithm& algorithm) {
    return {ASHLAR_PLUGIN_VERSION, algorithm.name, &algorithm,
            [](const Status& status) { return status.message(); }};
}

}  // namespace ashlar::plugin

/// Takes an `Algorithm`, such as `ashlar::Algorithm::of<WorstFit>("worst-fit")`. Use it once, at global
/// scope.
#define ASHLAR_PLUGIN(...)                                                                     \
    extern "C" const ::ashlar::plugin::Descriptor* ashlar_get_plugin_descriptor() {            \
        static const ::ashlar::Algorithm ashlar_algorithm = __VA_ARGS__;                       \
        static const auto descriptor = ::ashlar::plugin::describe_algorithm(ashlar_algorithm); \
        return &descriptor;                                                                    \
    }
