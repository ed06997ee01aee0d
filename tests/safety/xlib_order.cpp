// Xlib's macro Status, defined after and between Ashlar's headers.
#include <ashlar/allocator.hpp>

#define Status int
#include <ashlar/uploader.hpp>

ashlar::Status advance_frame(ashlar::Allocator& allocator) { return allocator.advance(1, 0); }

#include <ashlar/ashlar.hpp>
#define Status int

ashlar::Result<void> advance_twice(ashlar::Allocator& allocator) {
    ASHLAR_TRY(advance_frame(allocator));
    return advance_frame(allocator);
}

#include <ashlar/ashlar.hpp>

static_assert(std::is_same_v<Status, int> && !std::is_same_v<ashlar::Status, int>);
