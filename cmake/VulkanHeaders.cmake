# The library's one dependency. A parent project may have defined the target already.
if(NOT TARGET Vulkan::Headers)
  find_path(ASHLAR_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS ENV VULKAN_SDK PATH_SUFFIXES include REQUIRED)
  add_library(Vulkan::Headers INTERFACE IMPORTED GLOBAL)
  target_include_directories(Vulkan::Headers INTERFACE ${ASHLAR_VULKAN_INCLUDE_DIR})
endif()
