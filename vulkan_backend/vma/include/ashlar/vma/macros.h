/* The macros that configure the declarations. Set them alike in every file of a program. */

#define ASHLAR_VMA 1

/* 3 gives the structures of VMA 3.3, and 4 those of 3.4. The functions of 3.4 are there in both. */
#ifndef ASHLAR_VMA_MINOR_VERSION
#define ASHLAR_VMA_MINOR_VERSION 3
#endif
#if ASHLAR_VMA_MINOR_VERSION == 4
#define VMA_VERSION (VK_MAKE_VERSION(3, 4, 0))
#elif ASHLAR_VMA_MINOR_VERSION != 3
#error "ASHLAR_VMA_MINOR_VERSION must be 3 or 4"
#endif

/* The highest Vulkan version to use, as major * 1000000 + minor * 1000. */
#ifndef VMA_VULKAN_VERSION
#ifdef VK_VERSION_1_4
#define VMA_VULKAN_VERSION 1004000
#else
#define VMA_VULKAN_VERSION 1003000
#endif
#endif
#ifndef VK_VERSION_1_3
#error "Ashlar needs the Vulkan headers 1.3 or later. The device may be of any version."
#endif

/* Which extensions may be used. Each is 0 or 1. */
#ifndef VMA_DEDICATED_ALLOCATION
#define VMA_DEDICATED_ALLOCATION 1
#endif
#ifndef VMA_BIND_MEMORY2
#define VMA_BIND_MEMORY2 1
#endif
#ifndef VMA_MEMORY_BUDGET
#define VMA_MEMORY_BUDGET 1
#endif
#ifndef VMA_BUFFER_DEVICE_ADDRESS
#define VMA_BUFFER_DEVICE_ADDRESS 1
#endif
#ifndef VMA_MEMORY_PRIORITY
#define VMA_MEMORY_PRIORITY 1
#endif
#ifndef VMA_KHR_MAINTENANCE4
#define VMA_KHR_MAINTENANCE4 1
#endif
#ifndef VMA_EXTERNAL_MEMORY
#define VMA_EXTERNAL_MEMORY 1
#endif
#ifndef VMA_KHR_MAINTENANCE5
#if defined(VK_KHR_maintenance5)
#define VMA_KHR_MAINTENANCE5 1
#else
#define VMA_KHR_MAINTENANCE5 0
#endif
#endif
#ifndef VMA_EXTERNAL_MEMORY_WIN32
#if defined(VK_KHR_external_memory_win32)
#define VMA_EXTERNAL_MEMORY_WIN32 1
#else
#define VMA_EXTERNAL_MEMORY_WIN32 0
#endif
#endif
#if ASHLAR_VMA_MINOR_VERSION == 4 && !defined(VMA_GET_PHYSICAL_DEVICE_PROPERTIES2)
#define VMA_GET_PHYSICAL_DEVICE_PROPERTIES2 1
#endif

/* With 0, the functions that build JSON are left out. */
#ifndef VMA_STATS_STRING_ENABLED
#define VMA_STATS_STRING_ENABLED 1
#endif

/* Before and after each function's return type: for export attributes and calling conventions. */
#ifndef VMA_CALL_PRE
#define VMA_CALL_PRE
#endif
#ifndef VMA_CALL_POST
#define VMA_CALL_POST
#endif

/* Annotations, from which binding generators derive return values, references and arrays. */
#ifndef VMA_NULLABLE
#define VMA_NULLABLE
#endif
#ifndef VMA_NOT_NULL
#define VMA_NOT_NULL
#endif
#ifndef VMA_NULLABLE_NON_DISPATCHABLE
#define VMA_NULLABLE_NON_DISPATCHABLE
#endif
#ifndef VMA_NOT_NULL_NON_DISPATCHABLE
#define VMA_NOT_NULL_NON_DISPATCHABLE
#endif
#ifndef VMA_LEN_IF_NOT_NULL
#define VMA_LEN_IF_NOT_NULL(length)
#endif
#ifndef VMA_EXTENDS_VK_STRUCT
#define VMA_EXTENDS_VK_STRUCT(structure)
#endif
