// The simulated driver's operating system calls.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace ashlar::tools::simulated {

/// Zeroed bytes that take address space from their first use, and host memory only where they are written.
class LazyBytes {
public:
    LazyBytes(std::uint64_t size, std::uint64_t alignment) : size_(size), alignment_(alignment) {}
    LazyBytes(const LazyBytes&) = delete;
    LazyBytes& operator=(const LazyBytes&) = delete;
    ~LazyBytes();

    /// Aligned to `alignment` but not to twice that, to expose code that assumes more. Throws
    /// `std::bad_alloc`.
    std::byte* data();

private:
    std::size_t get_reserved_size() const { return static_cast<std::size_t>(size_ + 2 * alignment_); }

    std::uint64_t size_;
    std::uint64_t alignment_;
    void* reserved_ = nullptr;
};

/// Copies bytes without writing to pages that would not change, so that they stay uncommitted.
void copy_changed_pages(std::byte* to, const std::byte* from, std::uint64_t size);

/// The metadata stored in an exported file descriptor. The memory's contents are not stored.
struct ExportedMemory {
    std::uint64_t size = 0;
    std::uint32_t type = 0;
    std::uint32_t is_dedicated = 0;
};

/// A new file descriptor, or -1.
int create_export_fd(const ExportedMemory& memory);
/// Empty unless `fd` is open, and is a result of `create_export_fd` or a duplicate. Always empty on Windows.
std::optional<ExportedMemory> read_export_fd(int fd);
void close_export_fd(int fd);

}  // namespace ashlar::tools::simulated
