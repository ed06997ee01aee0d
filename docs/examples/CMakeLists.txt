find_program(ASHLAR_GLSLANG glslangValidator REQUIRED)
find_path(ASHLAR_STB_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)

add_executable(ashlar_example main.cpp passes.cpp pipelines.cpp renderer.cpp world.cpp)
target_include_directories(ashlar_example SYSTEM PRIVATE ${ASHLAR_STB_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ashlar_example PRIVATE ashlar_device)
target_compile_features(ashlar_example PRIVATE cxx_std_23)
set_target_properties(ashlar_example PROPERTIES OUTPUT_NAME ashlar-example)
ashlar_warnings(ashlar_example)

# The SPIR-V is compiled into the program, so that it needs no file at run time.
foreach(shader cull.comp reduce.comp mesh.vert mesh.frag)
  add_custom_command(OUTPUT ${shader}.inc
    COMMAND ${ASHLAR_GLSLANG} --quiet --target-env vulkan1.2 -x -o ${shader}.inc ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${shader}
    DEPENDS shaders/${shader} shaders/scene.glsl)
  target_sources(ashlar_example PRIVATE ${shader}.inc)
endforeach()

if(NOT ASHLAR_THREAD_TESTS_ONLY)
  add_test(NAME example COMMAND ashlar_example --validate example.png)
endif()
