# conformance/ is written against VMA's interface, and runs in three programs:
#   vma            Ashlar's declarations and single header, with the cases that only Ashlar passes
#   vma_real       VMA's header and implementation
#   vma_relinked   the object code of vma_real, linked to Ashlar's implementation
set(conformance
  allocator defragmentation filament_style mapping modern_style pools resources statistics threads
  tutorial_style virtual_blocks)
list(TRANSFORM conformance REPLACE ".+" "conformance/\\0_test.cpp")

# clang-tidy reads these sources elsewhere, or they are VMA's.
function(ashlar_add_vma_objects name)
  cmake_parse_arguments(PARSE_ARGV 1 objects "" "" "SOURCES;LINKS")
  add_library(${name} OBJECT ${objects_SOURCES})
  target_link_libraries(${name} PRIVATE ${objects_LINKS})
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

ashlar_add_vma_objects(vma_single_header SOURCES implementation.cpp LINKS ashlar_volk)
add_dependencies(vma_single_header single-header)
target_include_directories(vma_single_header PRIVATE ${ASHLAR_SINGLE_HEADER_DIR})
target_compile_features(vma_single_header PRIVATE cxx_std_17)
target_compile_options(vma_single_header PRIVATE -Wall -Wextra -Wshadow -Wconversion -fno-exceptions -fno-rtti
  $<$<BOOL:${ASHLAR_WARNINGS_AS_ERRORS}>:-Werror>)

set(suite_links ashlar_simulated nlohmann_json::nlohmann_json)
set(cases ${conformance} additions_test.cpp faults_test.cpp footprint_test.cpp)
if(ASHLAR_THREAD_TESTS_ONLY)
  set(cases conformance/threads_test.cpp)
endif()
ashlar_add_test(vma THREADS SOURCES ${cases} LINKS vma_single_header ${suite_links})
target_include_directories(vma_test PRIVATE . ${PROJECT_SOURCE_DIR}/vulkan_backend/vma/include)

if(ASHLAR_THREAD_TESTS_ONLY OR NOT TARGET ashlar_real_vma_header)
  return()
endif()

add_test(NAME vma_declarations COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_C_COMPILER}
  -DREAL=${ASHLAR_REAL_VMA_HEADER} -DOURS=${ASHLAR_SINGLE_HEADER_DIR}/vk_mem_alloc.h
  "-DINCLUDES=$<TARGET_PROPERTY:Vulkan::Headers,INTERFACE_INCLUDE_DIRECTORIES>;$<TARGET_PROPERTY:ashlar_volk,INTERFACE_INCLUDE_DIRECTORIES>"
  -P ${CMAKE_CURRENT_SOURCE_DIR}/declarations.cmake)

ashlar_add_vma_objects(vma_real_query SOURCES real_vma_query.cpp LINKS ashlar_real_vma_header ashlar_device)
target_sources(vma_test PRIVATE memory_types_test.cpp)
target_link_libraries(vma_test PRIVATE vma_real_query)

ashlar_add_vma_objects(vma_real_implementation SOURCES implementation.cpp LINKS ashlar_real_vma_header ashlar_volk)
target_compile_features(vma_real_implementation PRIVATE cxx_std_17)
ashlar_add_vma_objects(vma_real_suite SOURCES ${conformance} LINKS ashlar_real_vma_header ${suite_links} Catch2::Catch2)
target_include_directories(vma_real_suite PRIVATE . ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(vma_real_suite PRIVATE ASHLAR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_target_properties(vma_real_suite PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

ashlar_add_test(vma_real SOURCES $<TARGET_OBJECTS:vma_real_suite> LINKS vma_real_implementation ${suite_links})
ashlar_add_test(vma_relinked SOURCES $<TARGET_OBJECTS:vma_real_suite> LINKS vma_single_header ${suite_links})
