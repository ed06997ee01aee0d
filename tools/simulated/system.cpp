#include "simulated/system.hpp"

#include <ashlar/bits.hpp>

#include <fcntl.h>
#ifdef _WIN32
#include <io.h>
#include <windows.h>
#else
#include <sys/mman.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <new>

namespace ashlar::tools::simulated {
namespace {

#ifdef _WIN32
void* reserve_pages(std::size_t size) {
    return VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void release_pages(void* pages, std::size_t) { VirtualFree(pages, 0, MEM_RELEASE); }
#else
void* reserve_pages(std::size_t size) {
    void* pages =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) return nullptr;
#ifdef MADV_NOHUGEPAGE
    madvise(pages, size, MADV_NOHUGEPAGE);  // Otherwise one written byte would commit 2 MiB.
#endif
    return pages;
}

void release_pages(void* pages, std::size_t size) { munmap(pages, size); }
#endif

}  // namespace

LazyBytes::~LazyBytes() {
    if (reserved_) release_pages(reserved_, get_reserved_size());
}

std::byte* LazyBytes::data() {
    if (!reserved_ && size_ <= SIZE_MAX - 2 * alignment_) reserved_ = reserve_pages(get_reserved_size());
    if (!reserved_) throw std::bad_alloc();
    const auto address = reinterpret_cast<std::uintptr_t>(reserved_);
    return static_cast<std::byte*>(reserved_) + padding_for(address + alignment_, 2 * alignment_);
}

void copy_changed_pages(std::byte* to, const std::byte* from, std::uint64_t size) {
    constexpr std::uint64_t page = 4 * kib;
    for (std::uint64_t processed_bytes = 0; processed_bytes < size; processed_bytes += page) {
        const auto count = static_cast<std::size_t>(std::min(page, size - processed_bytes));
        if (std::memcmp(to + processed_bytes, from + processed_bytes, count) != 0)
            std::memmove(to + processed_bytes, from + processed_bytes, count);
    }
}

#ifdef _WIN32
int create_export_fd(const ExportedMemory&) { return open("NUL", O_RDONLY); }

std::optional<ExportedMemory> read_export_fd(int) { return std::nullopt; }
#else
int create_export_fd(const ExportedMemory& memory) {
    std::FILE* file = std::tmpfile();
    if (!file) return -1;
    const int fd = std::fwrite(&memory, sizeof memory, 1, file) == 1 ? dup(fileno(file)) : -1;
    std::fclose(file);
    return fd;
}

std::optional<ExportedMemory> read_export_fd(int fd) {
    ExportedMemory memory;
    if (pread(fd, &memory, sizeof memory, 0) != static_cast<ssize_t>(sizeof memory)) return std::nullopt;
    return memory;
}
#endif

void close_export_fd(int fd) { close(fd); }

}  // namespace ashlar::tools::simulated
