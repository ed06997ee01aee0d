# Installs the library with its CMake package and pkg-config files. All paths in them are relative, so the prefix is relocatable.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

get_property(layers GLOBAL PROPERTY ASHLAR_LAYERS)
foreach(layer IN LISTS layers)
  # Ashlar's vk_mem_alloc.h is installed in a separate directory, where it neither overwrites nor hides a real VMA's.
  set(include_directory ${CMAKE_INSTALL_INCLUDEDIR})
  if(layer STREQUAL ashlar_vma)
    string(APPEND include_directory /ashlar-vma)
  endif()
  install(TARGETS ${layer} EXPORT ashlarTargets COMPONENT library
    FILE_SET HEADERS DESTINATION ${include_directory} COMPONENT library)
endforeach()
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT library)

if(BUILD_SHARED_LIBS)
  set(origin $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
  set_property(TARGET ${layers} APPEND PROPERTY INSTALL_RPATH ${origin})
  if(TARGET ashlar_command)
    file(RELATIVE_PATH libraries ${CMAKE_INSTALL_PREFIX}/bin ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET ashlar_command APPEND PROPERTY INSTALL_RPATH ${origin}/${libraries})
  endif()
endif()

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/ashlar)
install(EXPORT ashlarTargets NAMESPACE ashlar:: DESTINATION ${package_directory} COMPONENT library)
write_basic_package_version_file(ashlarConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/ashlarConfig.cmake cmake/VulkanHeaders.cmake ${PROJECT_BINARY_DIR}/ashlarConfigVersion.cmake
  DESTINATION ${package_directory} COMPONENT library)

file(RELATIVE_PATH includes ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM ASHLAR_CXX_RUNTIME PREPEND -l REGEX "^[^-/]" OUTPUT_VARIABLE runtime_flags)
list(JOIN runtime_flags " " runtime_flags)
foreach(file ashlar.pc ashlar-vma.pc)
  configure_file(cmake/${file}.in ${file} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)
endforeach()

if(ASHLAR_BUILD_TOOLS)
  include(cmake/InstallTools.cmake)
endif()
