# Ashlar's declarations equal VMA's, and the conformance suite calls each function.
#   cmake -DCOMPILER=<cc> -DREAL=<header> -DOURS=<header> -DINCLUDES=<list> -P declarations.cmake
# It reads VMA's declarations through the preprocessor, and makes the compiler compare each with Ashlar's.
cmake_minimum_required(VERSION 3.21)
list(TRANSFORM INCLUDES PREPEND -I)

# Sets `functions` to the names of those that VMA declares under the compiler's options.
function(compare_declarations)
  set(compile ${COMPILER} -x c -std=c11 ${INCLUDES} -I${CMAKE_CURRENT_LIST_DIR}/builds/windows ${ARGN})
  execute_process(COMMAND ${compile} -E -P -DVMA_NULLABLE= -DVMA_NOT_NULL= ${REAL}
    OUTPUT_VARIABLE real COMMAND_ERROR_IS_FATAL ANY)
  string(FIND "${real}" "typedef enum Vma" start)
  string(SUBSTRING "${real}" ${start} -1 real)
  string(REPLACE ";" "@" real "${real}")  # CMake treats semicolons as list separators

  # The same structures and enumerations again, under other names.
  string(REGEX MATCHALL "typedef (enum|struct) Vma[A-Za-z0-9]+[ \n]*{[^}]*}[^@]*" types "${real}")
  foreach(type IN LISTS types)
    string(REGEX MATCH "(enum|struct) (Vma[A-Za-z0-9]+)" unused "${type}")
    set(name ${CMAKE_MATCH_2})
    string(REPLACE "VMA_" "REAL_VMA_" renamed "${type}")
    string(REGEX REPLACE "([ }])${name}([ \n{]|$)" "\\1Real${name}\\2" renamed "${renamed}")
    string(APPEND checks "${renamed}@\nSAME(sizeof(${name}), sizeof(Real${name}))\n")
    string(REGEX MATCHALL "VMA_[A-Z0-9_]+" values "${type}")
    foreach(value IN LISTS values)
      string(APPEND checks "SAME((long)${value}, (long)REAL_${value})\n")
    endforeach()
    string(REGEX MATCHALL "[A-Za-z0-9]+(\\[[^]]*\\])?@" members "${type}")
    foreach(member IN LISTS members)
      string(REGEX MATCH "^[A-Za-z0-9]+" member "${member}")
      string(APPEND checks "SAME_MEMBER(${name}, ${member})\n")
    endforeach()
  endforeach()

  # C rejects a redeclaration with a different type.
  string(REGEX MATCHALL "[A-Za-z0-9]+ +vma[A-Za-z0-9]+\\([^@]*" prototypes "${real}")
  string(REGEX MATCHALL "typedef [^@]*PFN_vma[^@]*\\)@|typedef struct Vma[A-Za-z]+_T[^@]*@|typedef VkFlags[^@]*@" aliases "${real}")
  foreach(prototype IN LISTS prototypes)
    string(REGEX MATCH "vma[A-Za-z0-9]+" name "${prototype}")
    list(APPEND names ${name})
    string(APPEND checks "SAME(sizeof(&${name}), sizeof(void*))\n${prototype}@\n")
  endforeach()
  list(JOIN aliases "\n" aliases)

  string(REPLACE "@" ";" checks "${checks}${aliases}")
  file(WRITE same_declarations.c "#include \"${OURS}\"
#define SAME(ours, theirs) _Static_assert((ours) == (theirs), #ours);
#define SAME_MEMBER(type, member) SAME(offsetof(type, member), offsetof(Real##type, member)) \\
    SAME(__builtin_types_compatible_p(__typeof__(((type*)0)->member), __typeof__(((Real##type*)0)->member)), 1)
${checks}\n")
  execute_process(COMMAND ${compile} -fsyntax-only -pedantic-errors same_declarations.c COMMAND_ERROR_IS_FATAL ANY)

  list(LENGTH types type_count)
  list(LENGTH names function_count)
  list(JOIN ARGN " " options)
  message(STATUS "${type_count} types and ${function_count} functions agree under: ${options}")
  if(type_count LESS 27 OR function_count LESS 66)
    message(FATAL_ERROR "Some of VMA's declarations were not recognised")
  endif()
  set(functions ${names} PARENT_SCOPE)
endfunction()

compare_declarations(-DVK_USE_PLATFORM_WIN32_KHR)
compare_declarations(-DVMA_VULKAN_VERSION=1000000 -DVMA_DEDICATED_ALLOCATION=0 -DVMA_BIND_MEMORY2=0 -DVMA_MEMORY_BUDGET=0
  -DVMA_KHR_MAINTENANCE4=0 -DVMA_EXTERNAL_MEMORY=0 -DVMA_STATS_STRING_ENABLED=0)
compare_declarations(-include volk.h)

file(GLOB sources ${CMAKE_CURRENT_LIST_DIR}/conformance/*.cpp)
foreach(source IN LISTS sources ITEMS ${CMAKE_CURRENT_LIST_DIR}/vma_fixture.hpp ${CMAKE_CURRENT_LIST_DIR}/passes.hpp)
  file(READ ${source} text)
  string(APPEND suite "${text}")
endforeach()
foreach(name IN LISTS functions)
  if(NOT suite MATCHES "${name}[()]")
    message(SEND_ERROR "The conformance suite never calls ${name}")
  endif()
endforeach()
