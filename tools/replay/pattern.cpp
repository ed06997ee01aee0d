// Each page of a pattern is an 8-byte hash of the key and the page index, followed by a window into a noise
// table at an offset derived from that hash. So memcpy and memcmp do the work, at full speed in any build.
#include "replay/pattern.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace ashlar::tools {
namespace {

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t stamp_bytes = sizeof(std::uint64_t);
constexpr std::size_t window_count = 32768;  // The table stays in the processor's cache.

/// SplitMix64's output function (Steele, Lea and Flood, 2014): one-to-one, and every bit affects every other.
constexpr std::uint64_t mix_bits(std::uint64_t value) {
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
    value = (value ^ value >> 27) * 0x94D049BB133111EB;
    return value ^ value >> 31;
}

const std::byte* get_noise_table() {
    static const auto table = [] {
        std::array<std::byte, window_count + page_bytes> bytes{};
        for (std::size_t index = 0; index < bytes.size(); ++index)
            bytes[index] = static_cast<std::byte>(mix_bits(index + 1));
        return bytes;
    }();
    return table.data();
}

/// Calls `visit(offset, expected, count)` for the consecutive chunks of `size` bytes from `position`.
template <class Visit>
void for_each_chunk(std::uint64_t key, std::uint64_t position, std::size_t size, Visit visit) {
    for (std::size_t offset = 0; offset < size;) {
        const std::uint64_t stamp = mix_bits(mix_bits(~key) + (position + offset) / page_bytes);
        const auto in_page = static_cast<std::size_t>((position + offset) % page_bytes);
        const bool in_stamp = in_page < stamp_bytes;
        const std::byte* source =
            in_stamp ? reinterpret_cast<const std::byte*>(&stamp) : get_noise_table() + stamp % window_count;
        const std::size_t count = std::min(size - offset, (in_stamp ? stamp_bytes : page_bytes) - in_page);
        visit(offset, source + in_page, count);
        offset += count;
    }
}

}  // namespace

void write_pattern(std::uint64_t key, std::uint64_t position, std::span<std::byte> bytes) {
    for_each_chunk(key, position, bytes.size(),
                   [&](std::size_t offset, const std::byte* expected, std::size_t count) {
                       std::memcpy(bytes.data() + offset, expected, count);
                   });
}

std::optional<std::uint64_t> find_mismatch(std::uint64_t key, std::uint64_t position,
                                           std::span<const std::byte> bytes) {
    std::optional<std::uint64_t> first;
    for_each_chunk(
        key, position, bytes.size(), [&](std::size_t offset, const std::byte* expected, std::size_t count) {
            const std::byte* found = bytes.data() + offset;
            if (first || std::memcmp(found, expected, count) == 0) return;
            first = position + static_cast<std::uint64_t>(
                                   std::mismatch(found, found + count, expected).first - bytes.data());
        });
    return first;
}

}  // namespace ashlar::tools
