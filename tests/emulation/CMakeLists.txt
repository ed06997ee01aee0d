add_executable(emulated_program emulated_program.cpp)
target_link_libraries(emulated_program PRIVATE ashlar_device Threads::Threads)
target_compile_options(emulated_program PRIVATE -O0)
ashlar_warnings(emulated_program)

set(layer_directory ${PROJECT_SOURCE_DIR}/tools/emulation)
ashlar_add_test(emulation
  SOURCES backing_types_test.cpp host_cache_test.cpp run_test.cpp
          ${layer_directory}/backing_types.cpp ${layer_directory}/host_cache.cpp
  LINKS ashlar_simulated nlohmann_json::nlohmann_json)
target_compile_definitions(emulation_test PRIVATE
  ASHLAR_COMMAND="$<TARGET_FILE:ashlar_command>"
  ASHLAR_EMULATED_PROGRAM="$<TARGET_FILE:emulated_program>"
  ASHLAR_EXAMPLE="$<TARGET_FILE:ashlar_example>")
add_dependencies(emulation_test ashlar_command ashlar_example emulated_program)
