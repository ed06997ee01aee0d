// Allocation traces in memory. docs/traces.md specifies the file format.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace ashlar::tools::trace {

enum class Op : std::uint8_t { allocate, free, frame, use };
enum class Kind : std::uint8_t { buffer, image, linear_image };
enum class Intent : std::uint8_t { gpu, upload, readback, dynamic, target };

inline constexpr std::array<std::string_view, 3> kind_names{"buffer", "image", "linear-image"};
inline constexpr std::array<std::string_view, 5> intent_names{"gpu", "upload", "readback", "dynamic",
                                                              "target"};

constexpr std::string_view name_of(Kind kind) { return kind_names[static_cast<std::size_t>(kind)]; }
constexpr std::string_view name_of(Intent intent) { return intent_names[static_cast<std::size_t>(intent)]; }

inline constexpr std::string_view version_keyword = "ashlar-trace";
/// The latest version. A trace needs it only if it has `Op::use` events.
inline constexpr std::uint64_t format_version = 2;
inline constexpr std::size_t max_line_bytes = 4096;
/// The largest size or alignment: 256 TiB, far above any heap, and far enough below 2^64 to add padding to.
inline constexpr std::uint64_t max_bytes = std::uint64_t{1} << 48;

/// A free or a use repeats the fields of its allocation. The end of a frame has only `op`.
struct Event {
    Op op = Op::frame;
    Kind kind = Kind::buffer;
    Intent intent = Intent::gpu;
    std::uint32_t slot = 0;  ///< Unique among live allocations, and below their peak count.
    std::uint64_t size = 0;
    std::uint64_t alignment = 0;

    bool operator==(const Event&) const = default;
};

struct Trace {
    std::vector<Event> events;
    std::uint32_t slot_count = 0;
    /// The index of the first event of the steady state, in a generated workload. Otherwise 0.
    std::size_t warm_up_end = 0;
};

/// The allocations that are live, in dense slots that get reused.
class LiveSlots {
public:
    /// `allocation`, with its slot and `op` set.
    Event allocate(Event allocation) {
        allocation.op = Op::allocate;
        if (free_slots_.empty()) {
            allocation.slot = slot_count();
            return slots_.emplace_back(allocation);
        }
        allocation.slot = free_slots_.back();
        free_slots_.pop_back();
        return slots_[allocation.slot] = allocation;
    }

    /// Releases `slot`, and returns the free event of its allocation.
    Event free(std::uint32_t slot) {
        free_slots_.push_back(slot);
        slots_[slot].op = Op::free;
        return slots_[slot];
    }

    Event use(std::uint32_t slot) const {
        Event event = slots_[slot];
        event.op = Op::use;
        return event;
    }

    std::uint32_t slot_count() const { return static_cast<std::uint32_t>(slots_.size()); }

private:
    std::vector<Event> slots_;
    std::vector<std::uint32_t> free_slots_;
};

}  // namespace ashlar::tools::trace
