# The header-only part of the harness, which the tests also use.
add_library(ashlar_bench_harness INTERFACE)
target_include_directories(ashlar_bench_harness INTERFACE .)
target_link_libraries(ashlar_bench_harness INTERFACE ashlar_adapters)
target_compile_features(ashlar_bench_harness INTERFACE cxx_std_23)

find_package(benchmark REQUIRED)

add_executable(ashlar_bench main.cpp harness/instructions.cpp harness/run.cpp harness/suite.cpp
  report/end_to_end.cpp report/markdown.cpp report/plots.cpp report/targets.cpp report/target_evaluation.cpp)
target_link_libraries(ashlar_bench PRIVATE ashlar_bench_harness benchmark::benchmark CLI11::CLI11)
target_compile_definitions(ashlar_bench PRIVATE ASHLAR_TRACES_DIR="${PROJECT_SOURCE_DIR}/data/traces")
# None of these sources is timed, and optimising them takes long.
target_compile_options(ashlar_bench PRIVATE -O0)
set_target_properties(ashlar_bench PROPERTIES OUTPUT_NAME ashlar-bench BUILD_RPATH $ORIGIN)
ashlar_warnings(ashlar_bench)

# The single header defines every symbol of the libraries, so the linker takes nothing from their archives.
add_library(ashlar_bench_single_header OBJECT single_header.cpp)
add_dependencies(ashlar_bench_single_header single-header)
target_include_directories(ashlar_bench_single_header PRIVATE ${ASHLAR_SINGLE_HEADER_DIR})
target_link_libraries(ashlar_bench_single_header PRIVATE Vulkan::Headers)
target_compile_options(ashlar_bench_single_header PRIVATE -fno-exceptions)
set_target_properties(ashlar_bench_single_header PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # clang-tidy reads the sources.
target_link_libraries(ashlar_bench PRIVATE ashlar_bench_single_header)

set(ASHLAR_BENCH_IMPLEMENTATION_FLAGS "" CACHE STRING "Extra flags, such as -O0, for both measured implementations")
target_compile_options(ashlar_bench_single_header PRIVATE ${ASHLAR_BENCH_IMPLEMENTATION_FLAGS})
if(TARGET ashlar_real_vma)
  target_compile_options(ashlar_real_vma PRIVATE ${ASHLAR_BENCH_IMPLEMENTATION_FLAGS})
endif()

# Debian has no static Google Benchmark. With a copy beside it, the program runs on a machine that has none.
get_target_property(benchmark_type benchmark::benchmark TYPE)
if(benchmark_type STREQUAL SHARED_LIBRARY)
  add_custom_command(TARGET ashlar_bench POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy_if_different
    $<TARGET_FILE:benchmark::benchmark> $<TARGET_FILE_DIR:ashlar_bench>/$<TARGET_SONAME_FILE_NAME:benchmark::benchmark>)
endif()

# The timed code of one group of cases, compiled with the build's own flags.
function(ashlar_add_bench_cases name source)
  add_library(ashlar_bench_${name} STATIC ${source})
  target_link_libraries(ashlar_bench_${name} PRIVATE ashlar_bench_harness benchmark::benchmark Threads::Threads ${ARGN})
  ashlar_warnings(ashlar_bench_${name})
  target_link_libraries(ashlar_bench PRIVATE ashlar_bench_${name})
endfunction()

ashlar_add_bench_cases(native cases/native.cpp)
ashlar_add_bench_cases(aliasing cases/aliasing.cpp ashlar_aliasing ashlar_minimalloc_csv)
ashlar_add_bench_cases(defragmenter_steps cases/defragmenter_steps.cpp)
ashlar_add_bench_cases(gpu_copies cases/gpu_copies.cpp)
ashlar_add_bench_cases(streaming cases/streaming.cpp)
ashlar_add_bench_cases(residency cases/residency.cpp)

find_program(ASHLAR_GLSLANG glslangValidator REQUIRED)
add_custom_command(OUTPUT sum.comp.inc DEPENDS scenarios/sum.comp
  COMMAND ${ASHLAR_GLSLANG} --quiet --target-env vulkan1.2 -x -o sum.comp.inc ${CMAKE_CURRENT_SOURCE_DIR}/scenarios/sum.comp)
ashlar_add_bench_cases(sum_pass "scenarios/sum_pass.cpp;sum.comp.inc")
target_include_directories(ashlar_bench_sum_pass SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
ashlar_add_bench_cases(real_residency cases/real_residency.cpp ashlar_bench_sum_pass)

ashlar_add_bench_cases(drop_in cases/vma_interface.cpp ashlar::vma)

if(TARGET ashlar_real_vma)
  ashlar_add_bench_cases(vma cases/vma_interface.cpp ashlar_real_vma)
  ashlar_add_bench_cases(streaming_vma cases/streaming_vma.cpp ashlar_real_vma)
  ashlar_add_bench_cases(residency_vma cases/residency_vma.cpp ashlar_real_vma ashlar_bench_sum_pass)
endif()
