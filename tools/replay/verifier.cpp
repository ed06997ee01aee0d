#include "replay/verifier.hpp"

#include "replay/pattern.hpp"
#include "support/unwrap.hpp"

#include <algorithm>

namespace ashlar::tools {
namespace {

constexpr std::size_t scratch_bytes = 64 * kib;

void produce_pattern(const Staging::Chunk& chunk) { write_pattern(chunk.line, chunk.position, chunk.bytes); }

/// Only buffers have a known memory layout.
bool is_buffer_in(const Resource& resource, VkMemoryPropertyFlags flags) {
    return resource.allocation.buffer() && (resource.allocation.memory_flags() & flags) == flags;
}

}  // namespace

Verifier::Verifier(const Device& device)
    : scratch_(scratch_bytes),
      staging_(device, produce_pattern, [this](const Staging::Chunk& chunk) { compare(chunk); }) {}

void Verifier::fill(const Resource& resource) {
    if (!is_buffer_in(resource, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT)) return staging_.upload(resource);
    for (std::uint64_t position = 0; position < resource.get_content_bytes(); position += scratch_bytes) {
        const Staging::Chunk chunk = get_scratch_chunk(resource, position);
        produce_pattern(chunk);
        unwrap_result(resource.allocation.write(chunk.bytes.data(), chunk.bytes.size(), position),
                      "filling a buffer");
    }
}

void Verifier::check(const Resource& resource) {
    if (!check_in_place(resource)) staging_.download(resource);
}

/// Returns false if the contents must be read through staging.
bool Verifier::check_in_place(const Resource& resource) {
    // A processor reads uncached memory far slower than the device copies it.
    if (!is_buffer_in(resource, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT))
        return false;
    for (std::uint64_t position = 0; position < resource.get_content_bytes(); position += scratch_bytes) {
        const Staging::Chunk chunk = get_scratch_chunk(resource, position);
        const Status status = resource.allocation.read(chunk.bytes.data(), chunk.bytes.size(), position);
        if (status.error() == Error::moving) return false;
        unwrap_result(status, "reading a buffer");
        compare(chunk);
    }
    return true;
}

Staging::Chunk Verifier::get_scratch_chunk(const Resource& resource, std::uint64_t position) {
    const auto size = std::min<std::uint64_t>(scratch_bytes, resource.get_content_bytes() - position);
    return {resource.line, position, {scratch_.data(), static_cast<std::size_t>(size)}};
}

void Verifier::compare(const Staging::Chunk& chunk) {
    verified_bytes_ += chunk.bytes.size();
    if (const auto mismatch = find_mismatch(chunk.line, chunk.position, chunk.bytes))
        corruption_.emplace(chunk.line, *mismatch);
}

}  // namespace ashlar::tools
