ashlar_add_test(allocator THREADS
  SOURCES arena/dedicated_test.cpp arena/granularity_test.cpp blocks/blocks_test.cpp blocks/block_allocator_test.cpp
          blocks/retention_test.cpp
          common/memory_types_test.cpp core/pools_test.cpp core/pressure_test.cpp core/threads_test.cpp
          statistics/statistics_test.cpp
  LINKS ashlar_algorithms ashlar_simulated)
if(TARGET allocator_test)
  target_include_directories(allocator_test PRIVATE ${PROJECT_SOURCE_DIR})  # for the policy's private headers
endif()
