# The target single-header generates the directory of that name: vk_mem_alloc.h, and a VulkanMemoryAllocator package around it.
# It is installed where no search for VMA's header or package looks, so it neither overwrites nor hides a real VMA.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(ASHLAR_SINGLE_HEADER_DIR ${PROJECT_BINARY_DIR}/single-header)

function(ashlar_add_single_header)
  set(output_directory ${ASHLAR_SINGLE_HEADER_DIR})
  set(template_directory ${PROJECT_SOURCE_DIR}/cmake/single_header)
  get_property(sources GLOBAL PROPERTY ASHLAR_SOURCES)
  get_property(native_sources GLOBAL PROPERTY ASHLAR_NATIVE_SOURCES)
  foreach(layer IN LISTS ARGN)
    get_target_property(layer_directory ${layer} SOURCE_DIR)
    file(GLOB_RECURSE layer_headers CONFIGURE_DEPENDS ${layer_directory}/*.h ${layer_directory}/*.hpp)
    list(APPEND headers ${layer_headers})
    list(APPEND includes ${layer_directory} ${layer_directory}/include)
  endforeach()

  add_custom_command(OUTPUT ${output_directory}/vk_mem_alloc.h
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION} "-DSOURCES=${sources}"
      "-DNATIVE_SOURCES=${native_sources}" "-DINCLUDES=${includes}" -DOUTPUT=${output_directory}/vk_mem_alloc.h
      -P ${template_directory}/generate.cmake
    DEPENDS ${sources} ${native_sources} ${headers} ${template_directory}/generate.cmake
      ${template_directory}/vk_mem_alloc.h.in ${PROJECT_SOURCE_DIR}/LICENSE
    VERBATIM)
  add_custom_target(single-header ALL DEPENDS ${output_directory}/vk_mem_alloc.h)

  file(COPY ${PROJECT_SOURCE_DIR}/vulkan_backend/vma/include/vma DESTINATION ${output_directory})
  configure_file(${template_directory}/VulkanMemoryAllocatorConfig.cmake ${output_directory} COPYONLY)
  write_basic_package_version_file(${output_directory}/VulkanMemoryAllocatorConfigVersion.cmake
    VERSION 3.4.0 COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
  install(DIRECTORY ${output_directory} DESTINATION ${CMAKE_INSTALL_DATADIR}/ashlar COMPONENT single-header)
endfunction()

get_property(layers GLOBAL PROPERTY ASHLAR_LAYERS)
ashlar_add_single_header(${layers})
