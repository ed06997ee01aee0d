ashlar_add_tool_library(json SOURCES json_file.cpp LINKS $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
