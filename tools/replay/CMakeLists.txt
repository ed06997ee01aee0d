ashlar_add_tool_library(replay
  SOURCES pattern.cpp replay.cpp replayer.cpp resource.cpp staging.cpp verifier.cpp
  LINKS ashlar_device ashlar_support ashlar_trace)
set_target_properties(ashlar_replay PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
