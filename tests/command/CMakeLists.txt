ashlar_add_test(command
  SOURCES command_test.cpp compare_command_test.cpp compare_test.cpp output_test.cpp record_test.cpp view_test.cpp
          view_totals_test.cpp
  LINKS ashlar_subcommands nlohmann_json::nlohmann_json)
target_compile_definitions(command_test PRIVATE ASHLAR_COMMAND="$<TARGET_FILE:ashlar_command>")
add_dependencies(command_test ashlar_command)

add_executable(recorded_program recorded_program.cpp)
target_link_libraries(recorded_program PRIVATE ashlar_device Threads::Threads)
ashlar_warnings(recorded_program)
target_sources(command_test PRIVATE ${PROJECT_SOURCE_DIR}/tools/layer/intent.cpp)
target_compile_definitions(command_test PRIVATE ASHLAR_RECORDED_PROGRAM="$<TARGET_FILE:recorded_program>")
add_dependencies(command_test recorded_program)
target_sources(command_test PRIVATE plan_test.cpp)
