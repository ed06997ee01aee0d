// No settings: Vulkan's prototypes, and dynamic functions for the gaps.
#include <vma/vk_mem_alloc.h>

// The implementation is outside the include guard, and must be compiled only once.
#define VMA_IMPLEMENTATION
#include "vk_mem_alloc.h"
// clang-format off
#include "vk_mem_alloc.h"
