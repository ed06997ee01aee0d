// VMA's implementation, in its own translation unit as in an engine.
#ifndef __clang_analyzer__  // Defined by clang-tidy, which has no business here.
#define VMA_IMPLEMENTATION
#include <vk_mem_alloc.h>
#endif
