# A Vulkan layer, with the loader interface. It is loaded into other programs, so it links no library of the project.
function(ashlar_add_vulkan_layer target name)
  set(directory ${PROJECT_SOURCE_DIR}/tools)
  add_library(${target} MODULE ${directory}/layer/loader_interface.cpp ${directory}/layer/next_layer.cpp ${ARGN})
  target_include_directories(${target} PRIVATE ${directory})
  target_link_libraries(${target} PRIVATE Vulkan::Headers Threads::Threads)
  target_compile_features(${target} PRIVATE cxx_std_23)
  # The loader unloads a layer with each instance, but the layer's state lasts as long as the process.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME VkLayer_${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/layer
    CXX_VISIBILITY_PRESET hidden UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  ashlar_warnings(${target})
  configure_file(${name}.json ${PROJECT_BINARY_DIR}/layer/${name}.json COPYONLY)

  install(TARGETS ${target} DESTINATION lib/ashlar COMPONENT command)
  install(FILES ${name}.json DESTINATION lib/ashlar COMPONENT command)
endfunction()

# The layer behind `ashlar record`.
ashlar_add_vulkan_layer(ashlar_layer ashlar_record
  entry_points.cpp intent.cpp recorded_device.cpp recording.cpp trace_file.cpp ../trace/writer.cpp)
