cmake_minimum_required(VERSION 4.4)
project(ashlar VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "A GPU memory sub-allocator for Vulkan")

include(CMakeDependentOption)
option(ASHLAR_BUILD_TOOLS "Build the ashlar command" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(ASHLAR_BUILD_TESTS "Build the tests and the benchmarks" ON ASHLAR_BUILD_TOOLS OFF)
option(ASHLAR_INSTALL "Generate install rules for the library" ${PROJECT_IS_TOP_LEVEL})
option(ASHLAR_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # No source imports a module, and scanning disables unity builds.

include(cmake/Targets.cmake)
include(cmake/VulkanHeaders.cmake)

# Lowest layer first. .ci/include_order.sh checks that no layer includes a later one.
add_subdirectory(base)
add_subdirectory(tlsf)
add_subdirectory(buddy)
add_subdirectory(linear)
add_subdirectory(allocator)
add_subdirectory(vulkan_backend)
add_subdirectory(vulkan_backend/vma)

if(PROJECT_IS_TOP_LEVEL OR ASHLAR_BUILD_TOOLS)
  include(cmake/SingleHeader.cmake)
endif()

if(ASHLAR_BUILD_TOOLS)
  include(cmake/ToolDependencies.cmake)
  include(cmake/Vma.cmake)
  add_subdirectory(tools)
endif()

if(ASHLAR_BUILD_TESTS)
  find_package(Catch2 REQUIRED)
  enable_testing()
  if(CMAKE_BUILD_TYPE STREQUAL Debug)
    add_subdirectory(bench EXCLUDE_FROM_ALL) # Timings of unoptimised code are not representative.
  else()
    add_subdirectory(bench)
  endif()
  add_subdirectory(tests)
  if(ASHLAR_COVERAGE)
    include(cmake/Coverage.cmake)
  endif()
  add_subdirectory(docs/examples)
endif()

if(ASHLAR_INSTALL)
  include(cmake/Install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Packages.cmake)
endif()
