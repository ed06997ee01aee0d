/* For engines that spell the include <vma/vk_mem_alloc.h>. */
#include "../vk_mem_alloc.h"
