#include <ashlar/host_array.hpp>

#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/counting_host.hpp"

namespace ashlar::test {

TEST_CASE("HostArray keeps its elements when growth fails, and frees all memory") {
    CountingHost host;
    {
        HostArray<std::string> array(host.get_host_memory());
        for (const char* item : {"a", "b", "c", "d"}) REQUIRE_OK(array.push_back(item));

        host.fail_after(0);
        CHECK(array.grow_to(100).error() == Error::out_of_host_memory);
        CHECK(array.reserve(SIZE_MAX).error() == Error::out_of_host_memory);
        array.erase(array.begin() + 1, array.begin() + 3);
        CHECK(std::vector(array.begin(), array.end()) == std::vector<std::string>{"a", "d"});
    }
    CHECK(host.get_live_bytes() == 0);
}

}  // namespace ashlar::test
