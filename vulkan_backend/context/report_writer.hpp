#pragma once

#include "vulkan_backend/context/inventory.hpp"

#include <string_view>

namespace ashlar::detail {

/// Builds the text of a report in host memory. After a failed allocation, `finish` fails.
class ReportWriter {
public:
    /// As "1 slice" or "2 slices".
    struct Count {
        std::uint64_t value;
        const char* noun;
    };
    /// A user's string. Control characters become '?', so that it stays on one line.
    struct UserText {
        const char* text;
    };
    /// As ", tag textures, at file.cpp:12", without the parts that `label` lacks.
    struct TagAndLocation {
        const Label& label;
    };

    explicit ReportWriter(const HostMemory& host) : host_(host), text_(host) {}

    /// Each part is a string literal, a number or one of the types above.
    template <class... Parts>
    void write(const Parts&... parts) {
        (append(parts), ...);
    }
    /// Writes the size and the name or offset of the entry.
    void write_object(const Inventory::Entry& entry);
    /// Writes ", frame 3" if the label has an origin.
    void write_frame(const Label& label);

    Result<Owned<char>> finish();

private:
    void append(std::string_view text);
    void append(std::uint64_t value);
    void append(Count count);
    void append(UserText text);
    void append(TagAndLocation part);

    const HostMemory host_;
    HostArray<char> text_;
    Status status_;
};

}  // namespace ashlar::detail
