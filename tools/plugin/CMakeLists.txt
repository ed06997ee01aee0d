include(GNUInstallDirs)
include(AshlarPlugin.cmake)

# The headers that a plug-in and the command share. Before 1.0, each minor version may change them.
add_library(ashlar_plugin_interface INTERFACE)
target_sources(ashlar_plugin_interface INTERFACE FILE_SET HEADERS BASE_DIRS include
  FILES include/ashlar/peer.hpp include/ashlar/plugin.hpp include/ashlar/plugin_descriptor.hpp)
target_compile_definitions(ashlar_plugin_interface INTERFACE
  ASHLAR_PLUGIN_VERSION="${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}")
target_compile_features(ashlar_plugin_interface INTERFACE cxx_std_17)
target_link_libraries(ashlar_plugin_interface INTERFACE Vulkan::Headers)

# A private, position-independent copy of the placement layers, so that a plug-in needs no symbol of the command.
add_library(ashlar_plugin STATIC)
foreach(layer IN ITEMS base tlsf buddy linear)
  get_target_property(sources ashlar_${layer} SOURCES)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/${layer}/)
  target_sources(ashlar_plugin PRIVATE ${sources})
  target_include_directories(ashlar_plugin PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${layer}/include>)
endforeach()
target_include_directories(ashlar_plugin PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(ashlar_plugin PUBLIC ashlar_plugin_interface)
set_target_properties(ashlar_plugin PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden EXPORT_COMPILE_COMMANDS OFF)

foreach(name IN ITEMS plugin plugin_interface)
  add_library(ashlar::${name} ALIAS ashlar_${name})
  set_target_properties(ashlar_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ashlar_${name} EXPORT ashlarTargets COMPONENT library FILE_SET HEADERS COMPONENT library)
endforeach()
install(FILES AshlarPlugin.cmake vma_calls.hpp vma_plugin.cpp
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/ashlar COMPONENT library)

ashlar_add_tool_library(plugin_loader SOURCES contract_check.cpp plugin_loader.cpp plugin_scope.cpp
  LINKS ashlar_contract ashlar_support ashlar_plugin_interface ${CMAKE_DL_LIBS})

# VMA's plug-in, if a header of VMA 3 is installed. The search is repeated at each configuration.
function(ashlar_validate_vma_header result file)
  file(STRINGS ${file} declaration REGEX VMA_MEMORY_USAGE_AUTO LIMIT_COUNT 1)
  # Ashlar's drop-in has the same file name, and must not be reported as vma.
  file(STRINGS ${file} ashlar_notice REGEX Ashlar LIMIT_COUNT 1)
  if(NOT declaration OR ashlar_notice)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_file(vma_header vk_mem_alloc.h HINTS ${ASHLAR_VMA_DIR} PATHS ${PROJECT_SOURCE_DIR}/.cache/vma ENV VULKAN_SDK ENV CONDA_PREFIX
  PATH_SUFFIXES include/vma include vma VALIDATOR ashlar_validate_vma_header NO_CACHE)
if(vma_header)
  ashlar_add_plugin(ashlar_vma_plugin VMA_HEADER ${vma_header})
  set_target_properties(ashlar_vma_plugin PROPERTIES
    OUTPUT_NAME vma LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins EXPORT_COMPILE_COMMANDS OFF)
  install(TARGETS ashlar_vma_plugin DESTINATION lib/ashlar/plugins COMPONENT command)
  add_dependencies(ashlar_plugin_loader ashlar_vma_plugin)
endif()
