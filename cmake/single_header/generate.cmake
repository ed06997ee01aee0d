# Concatenates the library's sources into one header.
#   cmake -DROOT=<source tree> -DVERSION=<x.y.z> -DSOURCES=<list> -DNATIVE_SOURCES=<list> -DINCLUDES=<list>
#     -DOUTPUT=<file> -P generate.cmake
cmake_minimum_required(VERSION 4.4)

# Sets `output_variable` to the text of the files in ARGN, with the library's #include directives expanded recursively.
# Each file is expanded at most once per `pass`.
function(expand_includes output_variable)
  set(text "")
  foreach(file IN LISTS ARGN)
    get_property(is_expanded GLOBAL PROPERTY "${pass} expanded ${file}")
    if(is_expanded)
      continue()
    endif()
    set_property(GLOBAL PROPERTY "${pass} expanded ${file}" TRUE)
    cmake_path(GET file PARENT_PATH directory)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${ROOT} OUTPUT_VARIABLE name)
    file(READ ${file} rest)
    string(REPLACE "#pragma once\n" "" rest "\n/* ---- ${name} ---- */\n${rest}")
    # A C preprocessor takes a digit separator for an unterminated character constant, also in skipped code.
    string(REGEX REPLACE "([0-9])'([0-9])" "\\1\\2" rest "${rest}")
    # The interface section includes the Vulkan header, unless the application has already declared Vulkan.
    string(REPLACE "#include <vulkan/vulkan_core.h>\n" "" rest "${rest}")

    while(rest MATCHES "\n#include (\"|<)(ashlar/[^\">]+|vk_mem_alloc.h|[^\">]+\\.hpp)[\">]")
      set(directive "${CMAKE_MATCH_0}")
      unset(header)
      find_file(header ${CMAKE_MATCH_2} PATHS ${directory} ${ROOT} ${INCLUDES} NO_DEFAULT_PATH NO_CACHE REQUIRED)
      string(FIND "${rest}" "${directive}" start)
      string(LENGTH "${directive}" length)
      string(SUBSTRING "${rest}" 0 ${start} before)
      math(EXPR end "${start} + ${length}")
      string(SUBSTRING "${rest}" ${end} -1 rest)

      expand_includes(header_text ${header})
      string(APPEND text "${before}${header_text}")
    endwhile()
    string(APPEND text "${rest}")
  endforeach()
  set(${output_variable} "${text}" PARENT_SCOPE)
endfunction()

list(TRANSFORM INCLUDES APPEND /ashlar/*.hpp OUTPUT_VARIABLE patterns)
file(GLOB public_headers ${patterns})
file(GLOB_RECURSE installed_headers ${patterns})

# A dry run finds the headers that the implementation of VMA's interface includes. Those in detail/ count too:
# if a native header expanded one first, the implementation would lack it without ASHLAR_VMA_NATIVE_API.
set(pass dry)
expand_includes(unused ${SOURCES})
foreach(header IN LISTS installed_headers)
  get_property(is_included GLOBAL PROPERTY "dry expanded ${header}")
  if(is_included)
    list(APPEND core_headers ${header})
  endif()
endforeach()

set(pass final)
expand_includes(INTERFACE ${ROOT}/vulkan_backend/vma/include/vk_mem_alloc.h)
expand_includes(CORE_API ${core_headers})
expand_includes(NATIVE_API ${public_headers})
expand_includes(IMPLEMENTATION ${SOURCES})
expand_includes(NATIVE_IMPLEMENTATION ${NATIVE_SOURCES})

file(READ ${ROOT}/LICENSE LICENSE)
file(READ ${CMAKE_CURRENT_LIST_DIR}/vk_mem_alloc.h.in template)
string(CONFIGURE "${template}" text @ONLY)
file(WRITE ${OUTPUT} "${text}")
