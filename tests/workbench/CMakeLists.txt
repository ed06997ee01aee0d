ashlar_add_plugin(faulty faulty_plugin.cpp)
target_compile_features(faulty PRIVATE cxx_std_23)
ashlar_warnings(faulty)

ashlar_add_test(workbench
  SOURCES check_test.cpp import_test.cpp plugin_test.cpp pytorch_model_test.cpp sweep_test.cpp
  LINKS ashlar_compare nlohmann_json::nlohmann_json)
target_compile_definitions(workbench_test PRIVATE
  ASHLAR_COMMAND="$<TARGET_FILE:ashlar_command>" ASHLAR_FAULTY_PLUGIN="$<TARGET_FILE:faulty>")
add_dependencies(workbench_test ashlar_command faulty)
