# A project that enables no C++ compiler, so the C compiler links it. .ci/packaging.sh builds it.
cmake_minimum_required(VERSION 3.21)
project(c_consumer LANGUAGES C)

if(ASHLAR_CHECKOUT_DIR)
  add_subdirectory(${ASHLAR_CHECKOUT_DIR} ashlar)
else()
  find_package(ashlar 0.1 REQUIRED)
endif()

add_executable(drop_in drop_in.c)
target_link_libraries(drop_in PRIVATE ashlar::vma)
