# How each kind of target is compiled. All flags are private, so that none reaches a project that uses Ashlar.

function(ashlar_warnings target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4)
  else()
    # Vulkan structures and option structures are designed for partial initialisation.
    target_compile_options(${target} PRIVATE
      -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers)
  endif()
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF COMPILE_WARNING_AS_ERROR "${ASHLAR_WARNINGS_AS_ERRORS}")
endfunction()

# The C++ runtime: what the C++ compiler links implicitly and the C compiler does not.
set(ASHLAR_CXX_RUNTIME ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER ASHLAR_CXX_RUNTIME INCLUDE REGEX "c\\+\\+[^/]*$|^m$")
list(REMOVE_DUPLICATES ASHLAR_CXX_RUNTIME)

# A layer of the library: C++17 without exceptions or RTTI, public headers under include/.
# Private headers are included by their path from the repository root.
# The single header compiles NATIVE_SOURCES only with ASHLAR_VMA_NATIVE_API, since vk_mem_alloc.h does not need them.
function(ashlar_add_layer name)
  cmake_parse_arguments(PARSE_ARGN layer "" "" "SOURCES;NATIVE_SOURCES;LINKS")
  add_library(ashlar_${name} ${layer_SOURCES} ${layer_NATIVE_SOURCES})
  foreach(kind IN ITEMS SOURCES NATIVE_SOURCES)
    list(TRANSFORM layer_${kind} PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
    set_property(GLOBAL APPEND PROPERTY ASHLAR_${kind} ${layer_${kind}})
  endforeach()
  add_library(ashlar::${name} ALIAS ashlar_${name})
  file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS include/*.h include/*.hpp)
  target_sources(ashlar_${name} PUBLIC FILE_SET HEADERS BASE_DIRS include FILES ${public_headers})
  target_include_directories(ashlar_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(ashlar_${name} PUBLIC ${layer_LINKS})
  # A project that enables only C has no C++ features to check, and links with the C compiler.
  target_compile_features(ashlar_${name} PRIVATE cxx_std_17 INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>)
  if(NOT BUILD_SHARED_LIBS)
    foreach(library IN LISTS ASHLAR_CXX_RUNTIME)
      target_link_libraries(ashlar_${name} INTERFACE $<$<LINK_LANGUAGE:C>:${library}>)
    endforeach()
  endif()
  if(NOT MSVC)
    target_compile_options(ashlar_${name} PRIVATE -fno-exceptions -fno-rtti)
  endif()
  # Before 1.0, each minor version may change the interface.
  set_target_properties(ashlar_${name} PROPERTIES
    EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    WINDOWS_EXPORT_ALL_SYMBOLS ON)
  set_property(GLOBAL APPEND PROPERTY ASHLAR_LAYERS ashlar_${name})
  ashlar_warnings(ashlar_${name})
endfunction()

# A subdirectory of tools/: C++23, included as "directory/file.hpp".
function(ashlar_add_tool_library name)
  cmake_parse_arguments(PARSE_ARGN tool "" "" "SOURCES;LINKS")
  add_library(ashlar_${name} STATIC ${tool_SOURCES})
  target_include_directories(ashlar_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/tools>)
  target_link_libraries(ashlar_${name} PUBLIC ${tool_LINKS})
  target_compile_features(ashlar_${name} PUBLIC cxx_std_23)
  ashlar_warnings(ashlar_${name})
endfunction()

# One Catch2 program and CTest test. Its sources compile as one unit, since Catch2's header costs seconds a file.
# THREADS says that it has cases tagged [threads]: the target thread_tests builds such programs for the thread sanitizer.
function(ashlar_add_test name)
  cmake_parse_arguments(PARSE_ARGN test "THREADS" "" "SOURCES;LINKS")
  add_executable(${name}_test ${test_SOURCES})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE ${test_LINKS} Catch2::Catch2WithMain Threads::Threads)
  target_compile_features(${name}_test PRIVATE cxx_std_23)
  # Optimising the expansions of Catch2's macros takes far longer than running them.
  target_compile_options(${name}_test PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  target_compile_definitions(${name}_test PRIVATE ASHLAR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  set_target_properties(${name}_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  ashlar_warnings(${name}_test)
  target_compile_options(${name}_test PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-c2y-extensions>) # Catch2 uses __COUNTER__.
  if(NOT ASHLAR_THREAD_TESTS_ONLY)
    add_test(NAME ${name} COMMAND ${name}_test ${ASHLAR_TEST_FILTER})
  elseif(test_THREADS)
    add_test(NAME ${name} COMMAND ${name}_test [threads])
  endif()
  if(test_THREADS)
    set_tests_properties(${name} PROPERTIES LABELS threads)
    if(NOT TARGET thread_tests)
      add_custom_target(thread_tests)
    endif()
    add_dependencies(thread_tests ${name}_test)
  endif()
endfunction()

# A libFuzzer program in the preset "fuzz". Other builds only compile it, to detect API changes that break it.
function(ashlar_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGN fuzzer "" "" "SOURCES;LINKS")
  if(ASHLAR_FUZZ)
    add_executable(${name}_fuzzer ${fuzzer_SOURCES})
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name}_fuzzer OBJECT ${fuzzer_SOURCES})
  endif()
  target_include_directories(${name}_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_fuzzer PRIVATE ${fuzzer_LINKS})
  target_compile_features(${name}_fuzzer PRIVATE cxx_std_23)
  ashlar_warnings(${name}_fuzzer)
endfunction()
