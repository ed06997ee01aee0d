# Dependencies of the tools, tests and benchmarks. The library uses none of them.
try_compile(has_cxx23_library SOURCE_FROM_CONTENT cxx23_library.cpp [[
  #include <version>
  static_assert(__cpp_lib_format && __cpp_lib_expected);
  int main() {}
]] CXX_STANDARD 23 NO_CACHE)
if(NOT has_cxx23_library)
  # The leading space disables line wrapping. tools/common.sh prints only this line.
  message(FATAL_ERROR " Ashlar's tools require GCC 13 or later (C++23), but ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}: set CXX and delete ${CMAKE_BINARY_DIR}")
endif()

find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto) # SHA-256 of the inputs of a comparison
include(${CMAKE_CURRENT_LIST_DIR}/Volk.cmake)
