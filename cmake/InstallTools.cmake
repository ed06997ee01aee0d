# Installs the simulated device and the trace reader, as ashlar::simulated and ashlar::trace. Part of Install.cmake.
set(tool_include_directory ${CMAKE_INSTALL_INCLUDEDIR}/ashlar-tools)

# The last four are their dependencies.
foreach(name simulated trace layout json device volk)
  set_target_properties(ashlar_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ashlar_${name} EXPORT ashlarToolTargets COMPONENT command INCLUDES DESTINATION ${tool_include_directory})
endforeach()
install(EXPORT ashlarToolTargets NAMESPACE ashlar:: DESTINATION ${package_directory} COMPONENT command)

file(GLOB trace_headers RELATIVE ${PROJECT_SOURCE_DIR}/tools CONFIGURE_DEPENDS tools/trace/*.hpp)
foreach(header device/device.hpp layout/layout.hpp simulated/options.hpp simulated/simulated_device.hpp ${trace_headers})
  cmake_path(GET header PARENT_PATH directory)
  install(FILES tools/${header} DESTINATION ${tool_include_directory}/${directory} COMPONENT command)
endforeach()
# `Device` contains volk's function table, whose layout depends on the version of this header.
install(FILES ${ASHLAR_VOLK_DIR}/volk.h DESTINATION ${tool_include_directory} COMPONENT command)

file(RELATIVE_PATH layouts ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/ashlar ${CMAKE_INSTALL_PREFIX}/share/ashlar/devices)
configure_file(cmake/ashlarTools.cmake.in ashlarTools.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ashlarTools.cmake DESTINATION ${package_directory} COMPONENT command)
