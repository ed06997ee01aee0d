#include <ashlar/host_memory.hpp>

#include <cstdlib>

namespace ashlar {

void* HostMemory::system_allocate(void* /*context*/, std::size_t size) { return std::malloc(size); }

void HostMemory::system_free(void* /*context*/, void* memory) { std::free(memory); }

}  // namespace ashlar
