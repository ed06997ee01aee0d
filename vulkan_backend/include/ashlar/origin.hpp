// Origins: where and when each allocation was created. See `AllocatorOptions::record_origins`.
#pragma once

#include <cstdint>

namespace ashlar {

/// The part of std::source_location that the library uses, for C++17.
struct SourceLocation {
    /// As a default argument, the location of the call.
    static constexpr SourceLocation get_current(const char* file_name = __builtin_FILE(),
                                                std::uint32_t line_number = __builtin_LINE()) {
        return {file_name, line_number};
    }

    const char* file = nullptr;  ///< Null if the location is unknown.
    std::uint32_t line = 0;
};

/// `file` points to a copy, which is valid as long as the allocation.
struct Origin : SourceLocation {
    /// The last `recording` of `Allocator::advance`, or `frameIndex` of vmaSetCurrentFrameIndex.
    std::uint64_t frame = 0;
};

/// While it exists, `location` replaces the call site as the origin of the allocations and slices that this
/// thread creates. For functions that wrap the allocator, and for vk_mem_alloc.h. The innermost scope
/// applies.
class OriginScope {
public:
    explicit OriginScope(SourceLocation location = SourceLocation::get_current());
    OriginScope(const OriginScope&) = delete;
    OriginScope& operator=(const OriginScope&) = delete;
    ~OriginScope();

private:
    SourceLocation previous_location_;
};

}  // namespace ashlar
