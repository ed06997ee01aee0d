# For .ci/coverage.sh. The tests of VMA's interface run on the single header, a copy of the sources. This replaces it
# with a header that includes the sources, so that gcov attributes the lines to them.
set(vma_directory ${PROJECT_SOURCE_DIR}/vulkan_backend/vma)
get_target_property(vma_sources ashlar_vma SOURCES)
list(TRANSFORM vma_sources REPLACE ".+" "#include \"${vma_directory}/\\0\"")
list(JOIN vma_sources "\n" vma_sources)
file(CONFIGURE OUTPUT coverage-include/vk_mem_alloc.h
  CONTENT "#pragma once\n#include \"${vma_directory}/include/vk_mem_alloc.h\"\n${vma_sources}\n")

target_include_directories(vma_single_header BEFORE PRIVATE ${PROJECT_BINARY_DIR}/coverage-include
  $<TARGET_PROPERTY:ashlar_vma,INCLUDE_DIRECTORIES>)
target_compile_options(vma_single_header PRIVATE -Wno-missing-field-initializers -Wno-subobject-linkage)
target_link_libraries(vma_single_header PRIVATE ashlar::ashlar ashlar::linear)
