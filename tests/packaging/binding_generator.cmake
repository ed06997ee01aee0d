# The single header has the form that binding generators, such as VMA-Hpp's, parse with regular expressions.
#   cmake -DHEADER=<single header> [-DREFERENCE_HEADER=<VMA's header>] -P binding_generator.cmake
cmake_minimum_required(VERSION 3.21)

# Sets `declarations` to the text that a generator sees, with @ for each semicolon.
function(read_declarations header)
  file(READ ${header} text)
  string(FIND "${text}" "#ifdef VMA_IMPLEMENTATION" end)
  if(end EQUAL -1)
    message(FATAL_ERROR "${header} lacks the line #ifdef VMA_IMPLEMENTATION")
  endif()
  string(SUBSTRING "${text}" 0 ${end} text)
  string(REGEX REPLACE "/\\*[^*]*\\*+([^/*][^*]*\\*+)*/|//[^\n]*" "" text "${text}")
  string(REPLACE ";" "@" text "${text}")
  set(declarations "${text}" PARENT_SCOPE)
endfunction()

# Sets `pointers` to an entry "function: annotations name" for each pointer parameter in `declarations`.
function(list_pointer_parameters)
  string(REGEX MATCHALL "VMA_CALL_POST[ \n]+vma[^@]*" functions "${declarations}")
  foreach(function IN LISTS functions)
    string(REGEX REPLACE "[ \n]+" " " function "${function}")
    string(REGEX REPLACE "\\( " "(" function "${function}")
    string(REGEX REPLACE "_NON_DISPATCHABLE| VMA_EXTENDS_VK_STRUCT\\([^)]*\\)" "" function "${function}")
    string(REGEX MATCH "vma[A-Za-z0-9]+" name "${function}")
    string(REGEX MATCHALL "\\*[^*,]*(,|\\)$)" parameters "${function}")
    list(TRANSFORM parameters REPLACE "^\\* ?(.*).$" "${name}: \\1")
    list(APPEND entries ${parameters})
  endforeach()
  set(pointers "${entries}" PARENT_SCOPE)
endfunction()

read_declarations(${HEADER})
if(NOT declarations MATCHES "\n#ifndef AMD_VULKAN_MEMORY_ALLOCATOR_H\n")
  message(SEND_ERROR "The include guard's line differs, so a generator would copy the guard into its output")
endif()
if(declarations MATCHES "namespace |template ?<|#include \"")
  message(SEND_ERROR "'${CMAKE_MATCH_0}' precedes #ifdef VMA_IMPLEMENTATION")
endif()

# A generator omits two levels of conditionals, so a declaration's own condition must be at the third.
foreach(declaration "typedef enum Vma" "typedef struct Vma" "vmaCreateAllocator")
  string(FIND "${declarations}" "${declaration}" offset)
  string(SUBSTRING "${declarations}" 0 ${offset} prefix)
  string(REGEX MATCHALL "# *if" if_directives "${prefix}")
  string(REGEX MATCHALL "# *endif" endif_directives "${prefix}")
  list(LENGTH if_directives if_count)
  list(LENGTH endif_directives endif_count)
  math(EXPR depth "${if_count} - ${endif_count}")
  if(NOT depth EQUAL 2)
    message(SEND_ERROR "'${declaration}' is inside ${depth} conditionals; expected 2")
  endif()
endforeach()

# A pointer without VMA_NOT_NULL does not become a return value or a reference.
list_pointer_parameters()
foreach(pointer IN LISTS pointers)
  if(NOT pointer MATCHES ": VMA_(NOT_NULL|NULLABLE) ")
    message(SEND_ERROR "Neither VMA_NOT_NULL nor VMA_NULLABLE in ${pointer}")
  endif()
endforeach()

set(expected_pointers
  "vmaCreateAllocator: VMA_NOT_NULL pAllocator"
  "vmaCreateBuffer: VMA_NULLABLE pAllocationInfo"
  "vmaBuildVirtualBlockStatsString: VMA_NOT_NULL ppStatsString"
  "vmaFreeMemoryPages: VMA_NOT_NULL VMA_LEN_IF_NOT_NULL(allocationCount) pAllocations")
set(actual_pointers "${pointers}")
if(REFERENCE_HEADER)
  read_declarations(${REFERENCE_HEADER})
  list_pointer_parameters()
  list(APPEND expected_pointers ${pointers})
endif()
foreach(pointer IN LISTS expected_pointers)
  if(NOT pointer IN_LIST actual_pointers)
    message(SEND_ERROR "Expected ${pointer}")
  endif()
endforeach()
