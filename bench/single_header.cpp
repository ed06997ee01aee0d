// Ashlar's implementation, compiled from the single header in its own translation unit as in an engine.
#define VMA_STATIC_VULKAN_FUNCTIONS 0
#define ASHLAR_VMA_NATIVE_API
#define VMA_IMPLEMENTATION
#include <vk_mem_alloc.h>
