// Connects an allocator to the Tracy profiler. Only the file that includes this header depends on Tracy.
//
//     options.listeners = {ashlar::get_tracy_listener()};
#pragma once

#ifndef ASHLAR_VMA_HAS_NATIVE_API  // else the single header has declared the events
#include <ashlar/events.hpp>
#endif

#ifdef TRACY_ENABLE
#include <tracy/Tracy.hpp>

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace ashlar::detail {

/// Forwards the events of all allocators to Tracy. Thread-safe.
class TracyExporter {
public:
    void export_event(const Event& event) {
        const std::lock_guard guard(mutex_);
        const auto size = static_cast<std::int64_t>(event.size);
        // Tracy identifies an allocation by a pointer that it never dereferences. An id does not change in a
        // move, so only a migration needs an event.
        const auto* id = reinterpret_cast<const void*>(static_cast<std::uintptr_t>(event.id));
        if (event.type == EventType::free || event.type == EventType::migrate) {
            const MemoryLocation& source =
                event.type == EventType::free ? event.location : event.previous_location;
            TracyFreeN(id, get_pool_name(event.object_type, source.heap));
        }
        if (event.type == EventType::allocate || event.type == EventType::migrate) {
            TracyAllocN(id, static_cast<std::size_t>(event.size),
                        get_pool_name(event.object_type, event.location.heap));
        }
        add_to_plot(event.previous_tag, -size);
        add_to_plot(event.tag, event.type == EventType::free ? -size : size);
    }

private:
    const char* get_pool_name(ObjectType object_type, std::uint32_t heap) {
        std::string& name = pool_names_[{object_type, heap}];
        if (!name.empty()) return name.c_str();
        name = "Vulkan heap " + std::to_string(heap);
        if (object_type == ObjectType::block) name += " blocks";
        if (object_type == ObjectType::alias) name += " aliases";
        if (object_type == ObjectType::slice) name += " slices";
        return name.c_str();
    }

    void add_to_plot(Tag tag, std::int64_t bytes) {
        if (!tag) return;
        const auto [plot, is_new] = plot_bytes_.try_emplace(std::string("Vulkan tag ") + tag.get_name(), 0);
        if (is_new) TracyPlotConfig(plot->first.c_str(), tracy::PlotFormatType::Memory, true, true, 0);
        plot->second += bytes;
        TracyPlot(plot->first.c_str(), plot->second);
    }

    std::mutex mutex_;
    // Tracy identifies a pool or a plot by the address of its name, which a std::map keeps stable.
    std::map<std::pair<ObjectType, std::uint32_t>, std::string> pool_names_;
    std::map<std::string, std::int64_t> plot_bytes_;
};

}  // namespace ashlar::detail
#endif

namespace ashlar {

/// For `AllocatorOptions::listeners`: a memory pool per heap, and a plot per tag. Without TRACY_ENABLE it is
/// null, and costs nothing.
inline EventListener get_tracy_listener() {
#ifdef TRACY_ENABLE
    // Never destroyed, since Tracy's thread reads the names until the process ends.
    static auto* const exporter = new detail::TracyExporter;
    return {nullptr, [](void*, const Event& event) { exporter->export_event(event); }};
#else
    return {};
#endif
}

}  // namespace ashlar
