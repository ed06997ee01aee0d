# An engine's project that knows only VMA.
cmake_minimum_required(VERSION 3.21)
project(engine LANGUAGES C CXX)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 14)

find_package(Vulkan REQUIRED)
find_package(VulkanMemoryAllocator ${REQUESTED_VERSION} CONFIG REQUIRED)

add_library(vma STATIC vma.cpp)
target_link_libraries(vma PUBLIC GPUOpen::VulkanMemoryAllocator Vulkan::Vulkan)
add_executable(engine main.cpp caller.c)
target_compile_options(engine PRIVATE -Wall -Wextra -pedantic-errors -Werror)
target_link_libraries(engine PRIVATE vma ${CMAKE_DL_LIBS})
