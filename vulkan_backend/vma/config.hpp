// The macros that configure the implementation. An engine sets them before it defines VMA_IMPLEMENTATION.
// They are expanded outside our namespaces, so that the names in them are the engine's own.
#pragma once

#include <vk_mem_alloc.h>

#include <ashlar/host_memory.hpp>

#include <cassert>
#include <cstddef>

#ifndef VMA_STATIC_VULKAN_FUNCTIONS
#ifdef VK_NO_PROTOTYPES
#define VMA_STATIC_VULKAN_FUNCTIONS 0
#else
#define VMA_STATIC_VULKAN_FUNCTIONS 1
#endif
#endif
#ifndef VMA_DYNAMIC_VULKAN_FUNCTIONS
#define VMA_DYNAMIC_VULKAN_FUNCTIONS 1
#endif

#ifndef VMA_ASSERT
#define VMA_ASSERT(condition) assert(condition)
#endif
#ifndef VMA_ASSERT_LEAK
#define VMA_ASSERT_LEAK(condition) VMA_ASSERT(condition)
#endif
#if !defined(VMA_LEAK_LOG_FORMAT) && defined(VMA_DEBUG_LOG_FORMAT)
#define VMA_LEAK_LOG_FORMAT(...) VMA_DEBUG_LOG_FORMAT(__VA_ARGS__)
#endif

#ifndef VMA_DEBUG_MARGIN
#define VMA_DEBUG_MARGIN 0
#endif
#ifndef VMA_DEBUG_DETECT_CORRUPTION
#define VMA_DEBUG_DETECT_CORRUPTION 0
#endif
#ifndef VMA_DEBUG_INITIALIZE_ALLOCATIONS
#define VMA_DEBUG_INITIALIZE_ALLOCATIONS 0
#endif
#ifndef VMA_DEBUG_ALWAYS_DEDICATED_MEMORY
#define VMA_DEBUG_ALWAYS_DEDICATED_MEMORY 0
#endif
#ifndef VMA_MIN_ALIGNMENT
#define VMA_MIN_ALIGNMENT 1
#endif

/// The host memory to use when there are no allocation callbacks.
inline ashlar::HostMemory ashlar_vma_system_memory() {
#ifdef VMA_SYSTEM_ALIGNED_MALLOC
    return {nullptr,
            [](void*, std::size_t bytes) -> void* {
                return VMA_SYSTEM_ALIGNED_MALLOC(bytes, alignof(std::max_align_t));
            },
            [](void*, void* memory) {
#if defined(VMA_SYSTEM_ALIGNED_FREE)
                VMA_SYSTEM_ALIGNED_FREE(memory);
#elif defined(VMA_SYSTEM_FREE)
                VMA_SYSTEM_FREE(memory);
#else
                ashlar::HostMemory::system_free(nullptr, memory);
#endif
            }};
#else
    return {};
#endif
}

inline void ashlar_vma_log_leak([[maybe_unused]] unsigned long long offset,
                                [[maybe_unused]] unsigned long long size, [[maybe_unused]] void* user_data,
                                [[maybe_unused]] const char* name) {
#ifdef VMA_LEAK_LOG_FORMAT
    VMA_LEAK_LOG_FORMAT("Leaked: %s, %llu bytes at offset %llu, user data %p", name, size, offset, user_data);
#endif
}

inline void ashlar_vma_report_corruption() {
    VMA_ASSERT(false && "The margin after an allocation was overwritten");
}
