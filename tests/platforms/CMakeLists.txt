# The library and its tests on the simulated device, for another platform. .ci/platforms.sh builds this project.
cmake_minimum_required(VERSION 3.21)
project(ashlar_platforms LANGUAGES C CXX)
enable_testing()

# The host's libraries are of no use to the target, but their headers are. Links keep the host's libc out of sight.
set(headers ${CMAKE_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${headers})
foreach(name catch2 nlohmann vk_video volk.c volk.h vulkan)
  file(CREATE_LINK /usr/include/${name} ${headers}/${name} SYMBOLIC)
endforeach()
set(ASHLAR_VULKAN_INCLUDE_DIR ${headers})

add_subdirectory(../.. ashlar)
set(PROJECT_SOURCE_DIR ${ashlar_SOURCE_DIR}) # The directories below find each other and the data through this.
include(${PROJECT_SOURCE_DIR}/cmake/SingleHeader.cmake)

# These compile in seconds, and their tests make millions of calls.
foreach(layer base tlsf buddy linear)
  target_compile_options(ashlar_${layer} PRIVATE -O2)
endforeach()

# The library is held to every warning. The tests index with 64-bit numbers freely.
add_compile_options(-w)

find_package(Threads REQUIRED)
include_directories(SYSTEM ${headers})
add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)
add_library(catch_main STATIC catch_main.cpp)
add_library(Catch2::Catch2WithMain ALIAS catch_main)
set(ASHLAR_VOLK_DIR ${headers})
include(${PROJECT_SOURCE_DIR}/cmake/Volk.cmake)

foreach(directory algorithms contract device json layout simulated)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tools/${directory} tools/${directory})
endforeach()

# No Vulkan driver runs there.
set(ASHLAR_TEST_FILTER "~[.]~*real driver*")
add_compile_definitions(ASHLAR_SIMULATED_ONLY)
foreach(directory base placement simulated allocator vulkan_backend)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/${directory} tests/${directory})
endforeach()
ashlar_add_test(platform SOURCES platform_test.cpp LINKS ashlar::vma ashlar_simulated)
