# Debian ships volk as source.
enable_language(C)
find_path(ASHLAR_VOLK_DIR volk.c REQUIRED)
add_library(ashlar_volk STATIC ${ASHLAR_VOLK_DIR}/volk.c)
target_include_directories(ashlar_volk SYSTEM PUBLIC $<BUILD_INTERFACE:${ASHLAR_VOLK_DIR}>)
target_compile_definitions(ashlar_volk PUBLIC VK_NO_PROTOTYPES)
target_link_libraries(ashlar_volk PUBLIC Vulkan::Headers ${CMAKE_DL_LIBS})
