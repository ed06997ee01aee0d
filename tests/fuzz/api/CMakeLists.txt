add_library(api_fuzz_driver STATIC
  fuzz_driver.cpp fuzz_driver_access.cpp fuzz_driver_aliases.cpp fuzz_driver_create.cpp fuzz_driver_moves.cpp
  fuzz_driver_growable.cpp fuzz_driver_reentry.cpp fuzz_driver_residency.cpp fuzz_driver_vma.cpp fuzz_environment.cpp)
target_include_directories(api_fuzz_driver PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(api_fuzz_driver PUBLIC ashlar::vma ashlar_algorithms ashlar_simulated)
target_compile_definitions(api_fuzz_driver PRIVATE ASHLAR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_target_properties(api_fuzz_driver PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
ashlar_warnings(api_fuzz_driver)

ashlar_add_test(api_fuzz THREADS SOURCES seeded_test.cpp regressions_test.cpp LINKS api_fuzz_driver)
ashlar_add_fuzzer(api SOURCES api_fuzzer.cpp LINKS api_fuzz_driver)

if(ASHLAR_FUZZ)
  # Tracing the simulated driver, the checks of placements in base/ and the values that are compared would take
  # most of the time, and lead to no new path.
  target_compile_options(ashlar_base PRIVATE -O2)
  foreach(target ashlar_base ashlar_simulated ashlar_layout ashlar_json)
    target_compile_options(${target} PRIVATE -fno-sanitize=fuzzer-no-link)
  endforeach()
  foreach(target api_fuzz_driver ashlar_allocator ashlar_ashlar)
    target_compile_options(${target} PRIVATE -fno-sanitize-coverage=trace-cmp)
  endforeach()
endif()
