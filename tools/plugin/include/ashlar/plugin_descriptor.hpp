// What a plug-in of the ashlar command exports. This header includes no other header of Ashlar, so that a
// plug-in can contain another version of the library.
#pragma once

namespace ashlar {

struct Algorithm;
class Status;

namespace plugin {

struct PeerFactory;

/// Exactly one of `algorithm` and `peer` is set.
struct Descriptor {
    /// `ashlar_add_plugin` defines the macro. This is the first member in every version.
    const char* version = ASHLAR_PLUGIN_VERSION;
    const char* name = nullptr;
    const Algorithm* algorithm = nullptr;
    /// `Status::message` of the plug-in's copy of the library, which stores the messages of its failures.
    const char* (*get_message)(const Status& status) = nullptr;
    const PeerFactory* peer = nullptr;
};

}  // namespace plugin
}  // namespace ashlar

extern "C" [[gnu::visibility("default")]] const ashlar::plugin::Descriptor* ashlar_get_plugin_descriptor();
