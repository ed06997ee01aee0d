# find_package(VulkanMemoryAllocator) loads this file if VulkanMemoryAllocator_DIR is this directory.
# It runs in the consumer's CMake, so it uses no feature newer than CMake 3.21.
if(NOT TARGET GPUOpen::VulkanMemoryAllocator)
  add_library(GPUOpen::VulkanMemoryAllocator INTERFACE IMPORTED)
  target_include_directories(GPUOpen::VulkanMemoryAllocator INTERFACE ${CMAKE_CURRENT_LIST_DIR})
  target_compile_features(GPUOpen::VulkanMemoryAllocator INTERFACE cxx_std_17)
  if(VulkanMemoryAllocator_FIND_VERSION VERSION_GREATER_EQUAL 3.4)
    target_compile_definitions(GPUOpen::VulkanMemoryAllocator INTERFACE ASHLAR_VMA_MINOR_VERSION=4)
  endif()
endif()
