#include "command/explain.hpp"

#include "device/allocator_options.hpp"
#include "layout/layout.hpp"
#include "replay/resource.hpp"
#include "support/text_table.hpp"
#include "support/units.hpp"
#include "support/unwrap.hpp"

#include <format>
#include <iostream>

namespace ashlar::tools::command {
namespace {

/// Such as "needs host-visible; prefers cached", leaving out the clauses with no flags.
std::string format_clauses(std::initializer_list<std::pair<const char*, VkMemoryPropertyFlags>> parts) {
    std::string text;
    for (const auto& [verb, flags] : parts) {
        if (flags != 0)
            text += std::format("{}{} {}", text.empty() ? "" : "; ", verb, format_memory_flags(flags));
    }
    return text;
}

/// `memoryTypeBits` of a typical resource of `kind`.
std::uint32_t query_memory_type_bits(Allocator& allocator, Intent intent, ResourceKind kind) {
    if (kind == ResourceKind::buffer)
        return unwrap_result(allocator.buffer_requirements(make_plain_buffer_info(64 * kib)),
                             "asking about a buffer")
            .memoryTypeBits;
    VkImageCreateInfo info = make_plain_image_info({256, 256, 1}, VK_IMAGE_TILING_OPTIMAL, intent);
    if (kind == ResourceKind::transient_image)
        info.usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
    return unwrap_result(allocator.image_requirements(info), "asking about an image").memoryTypeBits;
}

void explain_memory(const Device& device, const MemoryTypes& types) {
    std::cout << std::format("{} ({})\n{}\n", escape_control_characters(device.name),
                             get_device_type_name(device.properties.deviceType),
                             types.is_unified()
                                 ? "Memory is unified, so buffers can be written in place."
                                 : "Memory is not unified, so static data goes through staging.");
    for (std::uint32_t heap = 0; heap < device.memory.memoryHeapCount; ++heap) {
        const VkMemoryHeap& heap_properties = device.memory.memoryHeaps[heap];
        std::cout << std::format(
            "\nheap {}: {} of {} memory\n", heap, format_bytes(heap_properties.size),
            (heap_properties.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0 ? "device" : "host");
        for (std::uint32_t type = 0; type < types.count(); ++type) {
            if (types.heap(type) != heap) continue;
            std::cout << std::format("  type {:<3} {}{}\n", type, format_memory_flags(types.flags(type)),
                                     types.is_usable(type) ? "" : " (never used: needs a feature)");
        }
    }
}

void explain_type_selection(Allocator& allocator, std::string_view title, Intent intent, ResourceKind kind) {
    const MemoryTypes& types = allocator.memory_types();
    const Preference preference = types.preference(intent, kind);
    const Candidates candidates = types.rank(preference, query_memory_type_bits(allocator, intent, kind));
    std::cout << std::format("\n{}: {}\n", title,
                             format_clauses({{"needs", preference.required},
                                             {"prefers", preference.preferred},
                                             {"avoids", preference.avoided}}));
    if (candidates.count == 0) std::cout << "  none: the driver offers it no such type\n";
    for (const std::uint8_t& type : candidates) {
        const std::string mismatches = format_clauses({{"lacks", preference.preferred & ~types.flags(type)},
                                                       {"has", preference.avoided & types.flags(type)}});
        std::cout << std::format("  {} type {:<3} heap {:<3} {}\n",
                                 &type == candidates.begin() ? "gets" : "then", type, types.heap(type),
                                 mismatches.empty() ? "meets every wish" : mismatches);
    }
}

}  // namespace

ExitCode run_explain(const ExplainArguments& arguments) {
    const std::unique_ptr<Device> device = open_device(arguments.device);
    Allocator allocator =
        unwrap_result(Allocator::create(make_allocator_options(*device)), "creating the allocator");
    explain_memory(*device, allocator.memory_types());
    for (std::size_t index = 0; index < trace::intent_names.size(); ++index) {
        const std::string name(trace::intent_names[index]);
        const Intent intent = to_library_intent(static_cast<trace::Intent>(index));
        if (intent != Intent::target)
            explain_type_selection(allocator, name + " buffer", intent, ResourceKind::buffer);
        explain_type_selection(allocator, name + " image", intent, ResourceKind::optimal_image);
    }
    explain_type_selection(allocator, "transient target image", Intent::target,
                           ResourceKind::transient_image);
    return ExitCode::success;
}

}  // namespace ashlar::tools::command
