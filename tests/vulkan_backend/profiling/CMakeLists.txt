ashlar_add_test(profiling THREADS
  SOURCES callbacks_test.cpp chrome_trace_test.cpp events_test.cpp owned_memory_test.cpp reports_test.cpp tags_test.cpp
  LINKS ashlar::vma ashlar_simulated nlohmann_json::nlohmann_json)

# For .ci/profiling.sh.
add_executable(profiling_instruction_counts instruction_counts.cpp)
target_link_libraries(profiling_instruction_counts PRIVATE ashlar::vma ashlar_device)
ashlar_warnings(profiling_instruction_counts)
if(ASHLAR_TRACY_DIR)
  find_package(Tracy REQUIRED CONFIG PATHS ${ASHLAR_TRACY_DIR} NO_DEFAULT_PATH)
  # Not a CTest test: the client opens a port, so the script runs it in a network namespace.
  add_executable(profiling_tracy EXCLUDE_FROM_ALL tracy_test.cpp)
  target_include_directories(profiling_tracy PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(profiling_tracy PRIVATE ashlar_simulated Tracy::TracyClient Catch2::Catch2WithMain)
  target_compile_definitions(profiling_tracy PRIVATE ASHLAR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(profiling_tracy PRIVATE -O0)
  set_target_properties(profiling_tracy PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  ashlar_warnings(profiling_tracy)
endif()
