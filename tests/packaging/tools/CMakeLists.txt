# A project that uses the installed simulated device and trace reader.
cmake_minimum_required(VERSION 3.21)
project(tools_consumer LANGUAGES CXX)
find_package(ashlar 0.1 REQUIRED)

add_executable(tool_libraries tool_libraries.cpp)
target_link_libraries(tool_libraries PRIVATE ashlar::simulated ashlar::trace)
target_compile_definitions(tool_libraries PRIVATE LAYOUTS_DIR="${ASHLAR_LAYOUTS_DIR}")
