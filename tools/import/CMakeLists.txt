ashlar_add_tool_library(import SOURCES dump_diff.cpp dump_entries.cpp dump_reader.cpp dump_totals.cpp)
target_link_libraries(ashlar_import PRIVATE ashlar_json)
set_target_properties(ashlar_import PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

ashlar_add_tool_library(minimalloc_csv SOURCES csv_reader.cpp minimalloc_csv.cpp LINKS ashlar_trace)

ashlar_add_tool_library(converters SOURCES file_format.cpp gpuinfo_report.cpp LINKS ashlar_layout ashlar_minimalloc_csv)
target_link_libraries(ashlar_converters PRIVATE ashlar_json)
configure_file(pytorch_snapshot.py ${PROJECT_BINARY_DIR}/scripts/pytorch_snapshot.py COPYONLY)
install(FILES pytorch_snapshot.py DESTINATION lib/ashlar/scripts COMPONENT command)
