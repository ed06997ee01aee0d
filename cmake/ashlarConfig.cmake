# find_package(ashlar) loads this file in the consumer's CMake, so it and its includes use no feature newer than CMake 3.21.
include(${CMAKE_CURRENT_LIST_DIR}/VulkanHeaders.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/ashlarTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/ashlarTools.cmake OPTIONAL)
include(${CMAKE_CURRENT_LIST_DIR}/AshlarPlugin.cmake OPTIONAL) # Installed with the command.
