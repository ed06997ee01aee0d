#include "replay/pattern.hpp"

#include "support/catch.hpp"

#include <random>
#include <vector>

namespace ashlar::tools {

TEST_CASE("A pattern can be checked in any chunks, and any flipped bit is found") {
    std::mt19937_64 random(1);
    std::vector<std::byte> whole(20000);
    for (std::uint64_t key = 0; key < 300; ++key) {
        write_pattern(key, 0, whole);
        const std::size_t begin = random() % whole.size();
        const std::span chunk = std::span(whole).subspan(begin, 1 + random() % (whole.size() - begin));
        REQUIRE_FALSE(find_mismatch(key, begin, chunk));

        const std::size_t mismatch = random() % chunk.size();
        chunk[mismatch] ^= std::byte{1} << random() % 8;
        REQUIRE(find_mismatch(key, begin, chunk) == begin + mismatch);
    }
}

TEST_CASE("Another resource's bytes, shifted bytes and zeros are mismatches") {
    std::array<std::byte, 16> bytes{};
    for (std::uint64_t key = 0; key < 1000; ++key) {
        bytes.fill({});
        REQUIRE(find_mismatch(key, 0, bytes));
        write_pattern(key, 0, bytes);
        REQUIRE(find_mismatch(key + 1, 0, bytes));
        REQUIRE(find_mismatch(key, 1 + key, bytes));
        REQUIRE(find_mismatch(key, std::uint64_t{1} << key % 48, bytes));
    }
}

}  // namespace ashlar::tools
