ashlar_add_tool_library(algorithms SOURCES algorithms.cpp LINKS ashlar::buddy ashlar::linear ashlar::tlsf)
