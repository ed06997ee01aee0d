#include <ashlar/bits.hpp>
#include <ashlar/placement.hpp>

#include "support/catch.hpp"

namespace ashlar::test {

TEST_CASE("bit scan and alignment functions are correct at every power of two") {
    for (unsigned position = 2; position < 63; ++position) {
        const std::uint64_t power = bit(position);
        CHECK(lowest_bit(power | bit(63)) == position);
        CHECK(highest_bit(power | 1) == position);
        CHECK(is_power_of_two(power));
        CHECK_FALSE(is_power_of_two(power + 1));
        CHECK(align_up(power + 1, power) == 2 * power);
        CHECK(align_down(2 * power - 1, power) == power);
        CHECK(padding_for(UINT64_MAX, power) == 1);
    }
    CHECK_FALSE(is_power_of_two(0));
    CHECK(range_fits(3, 5, 8));
    CHECK_FALSE(range_fits(3, UINT64_MAX, 8));
}

TEST_CASE("check_extent returns zero_size, bad_alignment or size_overflow for invalid input") {
    CHECK(check_extent(1, 1).error() == Error::none);
    CHECK(check_extent(max_span_size, max_span_size).error() == Error::none);
    CHECK(check_extent(0, 1).error() == Error::zero_size);
    CHECK(check_extent(1, 0).error() == Error::bad_alignment);
    CHECK(check_extent(1, 48).error() == Error::bad_alignment);
    CHECK(check_extent(max_span_size + 1, 1).error() == Error::size_overflow);
    CHECK(check_extent(1, bit(63)).error() == Error::size_overflow);
}

}  // namespace ashlar::test
