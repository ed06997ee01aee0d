# AMD's Vulkan Memory Allocator: an optional peer of the benchmarks and comparison tests, never of the library.
# With ASHLAR_VMA_DIR set, the target ashlar_real_vma_header provides <vk_mem_alloc.h>.
set(ASHLAR_VMA_DIR "" CACHE PATH "The prefix of VMA 3.3.0, which holds include/vma/vk_mem_alloc.h")

if(ASHLAR_VMA_DIR)
  set(ASHLAR_REAL_VMA_HEADER ${ASHLAR_VMA_DIR}/include/vma/vk_mem_alloc.h)
  if(NOT EXISTS ${ASHLAR_REAL_VMA_HEADER})
    message(FATAL_ERROR "ASHLAR_VMA_DIR is set, but ${ASHLAR_REAL_VMA_HEADER} does not exist")
  endif()
  add_library(ashlar_real_vma_header INTERFACE)
  target_include_directories(ashlar_real_vma_header SYSTEM INTERFACE ${ASHLAR_VMA_DIR}/include/vma)
  target_link_libraries(ashlar_real_vma_header INTERFACE Vulkan::Headers)
endif()
