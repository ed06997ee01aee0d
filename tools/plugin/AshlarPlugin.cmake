# Loaded by find_package(ashlar), so it uses no feature newer than CMake 3.21. Both forms build NAME.so, a plug-in of the ashlar command:
#   ashlar_add_plugin(NAME SOURCE...)         a placement algorithm
#   ashlar_add_plugin(NAME VMA_HEADER FILE)   the allocator in that vk_mem_alloc.h, under the name NAME
function(ashlar_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "" "VMA_HEADER" "")
  add_library(${name} MODULE ${plugin_UNPARSED_ARGUMENTS})
  set_target_properties(${name} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # Without a build type, the timings would compare unoptimised code with optimised code.
  target_compile_options(${name} PRIVATE "$<$<CONFIG:>:-O2;-DNDEBUG>")
  if(plugin_VMA_HEADER)
    get_filename_component(header "${plugin_VMA_HEADER}" ABSOLUTE)
    if(NOT EXISTS "${header}")
      message(FATAL_ERROR "ashlar_add_plugin(${name}): VMA_HEADER ${header} does not exist")
    endif()
    target_sources(${name} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/vma_plugin.cpp)
    target_compile_definitions(${name} PRIVATE
      "ASHLAR_VMA_HEADER=\"${header}\"" "ASHLAR_PLUGIN_NAME=\"$<TARGET_FILE_BASE_NAME:${name}>\"")
    target_link_libraries(${name} PRIVATE ashlar::plugin_interface)
  else()
    target_link_libraries(${name} PRIVATE ashlar::plugin)
  endif()
endfunction()
