ashlar_add_tool_library(adapters
  SOURCES parameters.cpp peer_adapter.cpp pytorch_model.cpp registry.cpp
  LINKS ashlar_algorithms ashlar_plugin_loader ashlar_replay ashlar::buddy ashlar::linear)
set_target_properties(ashlar_adapters PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

if(TARGET ashlar_real_vma_header)
  # The benchmarks link VMA. VMA and Ashlar define the same functions and handle types, so VMA's get a prefix.
  file(STRINGS ${ASHLAR_REAL_VMA_HEADER} declarations REGEX "VMA_CALL_POST vma|_HANDLE\\(Vma")
  string(REGEX MATCHALL "vma[A-Za-z0-9]+\\(|\\(Vma[A-Za-z]+\\)" names "${declarations}")
  list(REMOVE_DUPLICATES names)
  list(TRANSFORM names REPLACE "^\\((.+)\\)$" "\\1_T")
  list(TRANSFORM names REPLACE "^([A-Za-z0-9_]+)\\(?$" "\\1=Real_\\1")

  add_library(ashlar_real_vma STATIC real_vma.cpp)
  target_link_libraries(ashlar_real_vma PUBLIC ashlar_real_vma_header)
  target_compile_definitions(ashlar_real_vma PUBLIC ASHLAR_USES_REAL_VMA ${names} PRIVATE VK_NO_PROTOTYPES)
  target_compile_options(ashlar_real_vma PRIVATE -w -fno-exceptions)
  target_compile_definitions(ashlar_adapters PUBLIC ASHLAR_HAS_REAL_VMA)
endif()
