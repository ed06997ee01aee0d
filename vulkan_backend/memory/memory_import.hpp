// The constraints of a memory import, and the ownership of its file descriptor.
#pragma once

#include "allocator/core/core.hpp"
#include "vulkan_backend/memory/memory_chain.hpp"

namespace ashlar::detail {

/// minImportedHostPointerAlignment
std::uint64_t get_host_pointer_alignment(const Driver& driver);

/// `Core::allocate` for a request with `options.memory_next`: applies the import's constraints on size and
/// memory type.
Result<AllocationRecord*> allocate_with_memory_next(Core& core, const Driver& driver,
                                                    AllocationRequest request);

// vkAllocateMemory consumes a file descriptor, but a later step of the request may still fail or retry. So
// each call imports a duplicate, and the caller's descriptor is closed when the whole request has succeeded.

/// Returns -1 on failure.
int duplicate_fd(int fd);
void close_fd(int fd);
/// Does nothing unless `chain` imports a file descriptor.
void close_imported_fd(const void* chain);

}  // namespace ashlar::detail
