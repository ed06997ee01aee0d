#include "placement/helpers.hpp"

#include <array>
#include <cstddef>

namespace ashlar::test {
namespace {

/// Host memory whose contents the test can overwrite.
struct CorruptibleHostMemory {
    alignas(std::max_align_t) std::array<std::uint64_t, 16 * kib> words{};
    std::size_t used = 0;

    HostMemory get_host_memory() {
        const auto allocate = [](void* context, std::size_t size) -> void* {
            auto& self = *static_cast<CorruptibleHostMemory*>(context);
            const std::size_t first = std::exchange(self.used, self.used + align_up(size, 64) / 8);
            return self.used <= self.words.size() ? &self.words[first] : nullptr;
        };
        return {this, allocate, [](void*, void*) {}};
    }
};

}  // namespace

TEST_CASE("validate returns broken_invariant after a range's offset is corrupted") {
    const Algorithm algorithm =
        GENERATE(tlsf_algorithm, buddy_algorithm, plain_buddy_algorithm, linear_algorithm);
    CAPTURE(algorithm.name);
    CorruptibleHostMemory host;
    const auto placement = algorithm.create(host.get_host_memory());
    unwrap_result(placement->add_span(bit(61)));
    for (int count = 0; count < 3; ++count) unwrap_result(placement->allocate({bit(55)}));
    const std::uint64_t offset = unwrap_result(placement->allocate({bit(55)})).offset;
    REQUIRE_OK(placement->validate());

    std::ranges::replace(host.words, offset, std::uint64_t{1});
    CHECK(placement->validate().error() == Error::broken_invariant);
}

}  // namespace ashlar::test
