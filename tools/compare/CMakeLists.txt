ashlar_add_tool_library(compare
  SOURCES allocation_tracker.cpp block_tracker.cpp defragment_run.cpp memory_run.cpp metrics.cpp peer_replay.cpp
          offline_span.cpp ranking.cpp single_span.cpp sweep.cpp timeline.cpp timing_run.cpp
  LINKS ashlar_adapters ashlar_aliasing ashlar_layout Threads::Threads)
set_target_properties(ashlar_compare PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
