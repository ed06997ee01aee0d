# A project that uses Ashlar. It is no part of Ashlar's build: .ci/packaging.sh copies it elsewhere and builds it.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(ASHLAR_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(ashlar GIT_REPOSITORY ${ASHLAR_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(ashlar)
elseif(ASHLAR_CHECKOUT_DIR)
  find_package(Vulkan REQUIRED) # Here Vulkan::Headers exists before Ashlar needs it.
  add_subdirectory(${ASHLAR_CHECKOUT_DIR} ashlar)
else()
  find_package(ashlar 0.1 REQUIRED)
endif()
find_package(Vulkan REQUIRED)

add_executable(native native.cpp)
target_link_libraries(native PRIVATE ashlar::ashlar Vulkan::Vulkan)

add_executable(drop_in drop_in.cpp)
target_link_libraries(drop_in PRIVATE ashlar::vma Vulkan::Vulkan)

add_executable(placement placement.cpp)
target_link_libraries(placement PRIVATE ashlar::tlsf ashlar::buddy)
