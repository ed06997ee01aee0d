// The input selects a device, allocator options and a sequence of calls. .ci/fuzz.sh runs this program.
#include "fuzz/api/fuzz_driver.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): a failed check must terminate the program
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    ashlar::test::run_fuzz_input(ashlar::test::FuzzInput({bytes, size}), 400);
    return 0;
}
