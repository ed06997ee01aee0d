#pragma once

#include <ashlar/bits.hpp>
#include <ashlar/host_array.hpp>

#include <array>

namespace ashlar::detail {

/// A stable sort by a 64-bit key. `scratch` must have capacity for all items, and the arrays may swap
/// storage. Only bits in which keys differ cost a pass, and no branch depends on a comparison. With
/// std::sort, a scattered 1 KiB upload takes about 40% more instructions.
template <class T, class Key>
void radix_sort(HostArray<T>& items, HostArray<T>& scratch, const Key& key) {
    std::uint64_t varying = 0;
    for (const T& item : items) varying |= key(item) ^ key(items[0]);
    while (varying != 0) {
        const unsigned shift = lowest_bit(varying);
        varying &= ~(std::uint64_t{UINT8_MAX} << shift);
        const auto digit = [&](const T& item) { return static_cast<std::uint8_t>(key(item) >> shift); };

        std::array<std::size_t, UINT8_MAX + 1> offsets{};
        for (const T& item : items) ++offsets[digit(item)];
        std::size_t total = 0;
        for (std::size_t& offset : offsets) total += std::exchange(offset, total);

        static_cast<void>(scratch.grow_to(items.size()));
        scratch.shrink_to(items.size());
        for (const T& item : items) scratch[offsets[digit(item)]++] = item;
        std::swap(items, scratch);
    }
}

}  // namespace ashlar::detail
