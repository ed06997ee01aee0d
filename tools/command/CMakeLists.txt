# All but the parsing of arguments.
ashlar_add_tool_library(subcommands
  SOURCES bundled.cpp child_process.cpp compare.cpp compare_text.cpp devices.cpp explain.cpp generate.cpp
          open_device.cpp output_file.cpp progress.cpp record.cpp replay.cpp replay_summary.cpp
          trace_directory.cpp view.cpp view_text.cpp
          allocators.cpp check.cpp check_algorithm.cpp import.cpp sweep_inputs.cpp
  LINKS ashlar_algorithms ashlar_replay ashlar_report ashlar_simulated)
target_sources(ashlar_subcommands PRIVATE budget_schedule.cpp layer_environment.cpp run.cpp run_report.cpp)
target_link_libraries(ashlar_subcommands PRIVATE ashlar_converters ashlar_json OpenSSL::Crypto)
target_compile_definitions(ashlar_subcommands PRIVATE ASHLAR_DATA_DIR="${PROJECT_SOURCE_DIR}/data"
  PUBLIC ASHLAR_VERSION_TEXT="${PROJECT_VERSION}")
set_target_properties(ashlar_subcommands PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

target_sources(ashlar_subcommands PRIVATE plan.cpp)
target_link_libraries(ashlar_subcommands PRIVATE ashlar_aliasing ashlar_minimalloc_csv)

add_executable(ashlar_command main.cpp)
target_link_libraries(ashlar_command PRIVATE ashlar_subcommands CLI11::CLI11)
# Optimising CLI11 takes long, and saves microseconds.
target_compile_options(ashlar_command PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
set_target_properties(ashlar_command PROPERTIES OUTPUT_NAME ashlar RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
ashlar_warnings(ashlar_command)
add_dependencies(ashlar_command ashlar_emulation ashlar_layer)

install(TARGETS ashlar_command DESTINATION bin COMPONENT command)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/data/ DESTINATION share/ashlar COMPONENT command)
