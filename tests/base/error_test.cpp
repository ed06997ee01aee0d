#include <ashlar/result.hpp>

#include "support/catch.hpp"

#include <set>

namespace ashlar::test {

TEST_CASE("each Error has a distinct description") {
    constexpr unsigned count = static_cast<unsigned>(Error::bad_lifetime) + 1;
    std::set<std::string> texts;
    // The value `count` yields the description of an unknown Error.
    for (unsigned value = 0; value <= count; ++value) texts.insert(describe(static_cast<Error>(value)));
    CHECK(texts.size() == count + 1);
}

TEST_CASE("a message formats its arguments in order, and ASHLAR_TRY propagates it") {
    const auto fail = []() -> Result<int> {
        ASHLAR_TRY(
            Status(detail::make_failure(Error::zero_size, "{} {} {} {}.", "name", UINT64_MAX, -2, 0.5F)));
        return 1;
    };
    CHECK(fail().message() == std::string("the size is zero: name 18446744073709551615 -2 0.5."));
    CHECK([&]() -> Error {
        ASHLAR_TRY(fail());
        return Error::none;
    }() == Error::zero_size);
}

TEST_CASE("a message keeps its arguments for 1,024 failures, then reverts to the description") {
    const Status first = detail::make_failure(Error::zero_size, "first");
    for (int count = 1; count < 1024; ++count) detail::make_failure(Error::zero_size, "later");
    CHECK(first.message() == std::string("the size is zero: first"));
    detail::make_failure(Error::zero_size, "later");
    CHECK(first.message() == std::string("the size is zero"));
}

TEST_CASE("a message is truncated to 383 characters") {
    static const std::string long_text(1000, 'x');
    const Status status = detail::make_failure(Error::zero_size, "{} {}", long_text.c_str(), 1);
    CHECK(std::string(status.message()).size() == 383);
}

}  // namespace ashlar::test
