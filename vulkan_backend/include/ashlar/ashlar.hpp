// Ashlar's native interface. Begin with allocator.hpp. Each header says what is thread-safe.
// No include guard, so that including it after Xlib always restores the name `Status`.
#include <ashlar/allocator.hpp>
#include <ashlar/buffer_cache.hpp>
#include <ashlar/chrome_trace.hpp>
#include <ashlar/compactor.hpp>
#include <ashlar/defragmenter.hpp>
#include <ashlar/detail/xlib_status.hpp>
#include <ashlar/frame_ring.hpp>
#include <ashlar/growable_buffer.hpp>
#include <ashlar/json_dump.hpp>
#include <ashlar/readback.hpp>
#include <ashlar/reports.hpp>
#include <ashlar/residency.hpp>
#include <ashlar/slices.hpp>
#include <ashlar/transient_resources.hpp>
#include <ashlar/uploader.hpp>
