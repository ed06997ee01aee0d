#pragma once

#include "device/frame_queue.hpp"
#include "support/fragmentation.hpp"

namespace ashlar::test {

/// Creates a buffer in device-local memory, and migrates it to host memory. It starts the clock.
inline Buffer create_demoted_buffer(AllocatorFixture& fixture, std::uint64_t size) {
    Buffer buffer = fixture.create_buffer(size, {.movable = true});
    Residency residency = unwrap_result(Residency::create(fixture.allocator));
    tools::FrameQueue queue(fixture.device);
    unwrap_result(fixture.allocator.advance(1, 0));
    unwrap_result(residency.migrate(queue.begin(), buffer, MemoryDomain::host, ignore_moves));
    queue.submit();
    queue.wait_idle();
    fixture.allocator.drain();
    return buffer;
}

}  // namespace ashlar::test
