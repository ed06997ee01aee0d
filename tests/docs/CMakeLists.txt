# Compiles the C++ in the manual. .ci/tutorial.sh builds that of docs/new-algorithm.md.
set(pages README.md docs/algorithms.md docs/defragmentation.md docs/getting-started.md docs/memory.md docs/migrating.md
  docs/aliasing.md docs/buffers.md docs/profiling.md docs/residency.md docs/transfers.md)
list(TRANSFORM pages PREPEND ${PROJECT_SOURCE_DIR}/)

add_custom_command(OUTPUT snippets.cpp
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DOUTPUT=snippets.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/extract.cmake
  DEPENDS ${pages} extract.cmake VERBATIM)
add_library(docs_snippets OBJECT snippets.cpp)
target_include_directories(docs_snippets PRIVATE .)
target_link_libraries(docs_snippets PRIVATE ashlar::ashlar ashlar::buddy ashlar::linear ashlar::vma)
target_compile_features(docs_snippets PRIVATE cxx_std_23)
set_target_properties(docs_snippets PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
