/* Ashlar's drop-in for the interface of Vulkan Memory Allocator 3.3 and 3.4. C99.
 * docs/migrating.md has the steps, and what differs. The functions say what is thread-safe. */
/* Bindings test the guard's name, and their generators match its whole line. */
#ifndef AMD_VULKAN_MEMORY_ALLOCATOR_H
#define AMD_VULKAN_MEMORY_ALLOCATOR_H

#if !defined(VULKAN_H_) && !defined(VMA_VULKAN_HEADERS_ALREADY_INCLUDED)
#include <vulkan/vulkan.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* clang-format off */
#include "ashlar/vma/macros.h"
/* Never defined. VMA-Hpp's generators omit this second level of conditionals, and copy the deeper ones. */
#ifndef _VMA_FUNCTION_HEADERS
#include "ashlar/vma/flags.h"
#include "ashlar/vma/structures.h"
#include "ashlar/vma/functions.h"
#endif
/* clang-format on */

#ifdef __cplusplus
}
#endif

#endif
