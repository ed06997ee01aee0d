#include "emulation/host_cache.hpp"
#include "support/catch.hpp"

#include <random>

namespace ashlar::tools::emulation {

TEST_CASE("HostCache matches a cache with a dirty bit for each atom") {
    const std::size_t atom_size = GENERATE(1U, 64U, 256U);
    constexpr std::size_t size = 9001;  // The last atom is partial.
    const std::size_t atom_count = (size + atom_size - 1) / atom_size;
    std::vector<std::byte> device(size), expected_device(size), expected_host(size);
    std::vector<bool> is_dirty(atom_count);
    HostCache cache(device.data(), size, {.non_coherent_atom_size = atom_size});

    std::mt19937 random(1);
    for (int step = 0; step < 400; ++step) {
        const std::size_t first_atom = random() % atom_count;
        const std::size_t end_atom = first_atom + 1 + random() % (atom_count - first_atom);
        const std::size_t begin = first_atom * atom_size, end = std::min(end_atom * atom_size, size);
        const std::size_t index = random() % size;
        const auto increment = [](std::byte value) {
            return static_cast<std::byte>(static_cast<int>(value) + 1);
        };
        cache.get_host_bytes()[index] = expected_host[index] = increment(expected_host[index]);
        is_dirty[index / atom_size] = true;
        device[size - 1 - index] = expected_device[size - 1 - index] = static_cast<std::byte>(random());

        const bool is_flush = random() % 2 == 0;
        const bool keeps_dirty_atoms = !is_flush && random() % 2 == 0;
        if (is_flush)
            cache.flush_modified_atoms(begin, end - begin);
        else if (keeps_dirty_atoms)
            cache.invalidate_clean_atoms(begin, end - begin);
        else
            cache.invalidate_range(begin, end - begin);
        for (std::size_t offset = begin; offset < end; ++offset) {
            if (keeps_dirty_atoms && is_dirty[offset / atom_size]) continue;
            if (!is_flush) expected_host[offset] = expected_device[offset];
            if (is_flush && is_dirty[offset / atom_size]) expected_device[offset] = expected_host[offset];
        }
        for (std::size_t atom = first_atom; atom < end_atom && !keeps_dirty_atoms; ++atom)
            is_dirty[atom] = false;

        REQUIRE((device == expected_device));
        REQUIRE(std::equal(expected_host.begin(), expected_host.end(), cache.get_host_bytes()));
        REQUIRE(cache.is_modified(0, size) == (std::ranges::find(is_dirty, true) != is_dirty.end()));
    }
}

}  // namespace ashlar::tools::emulation
