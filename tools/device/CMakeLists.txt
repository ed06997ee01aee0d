ashlar_add_tool_library(device
  SOURCES check.cpp device.cpp feature_request.cpp frame_queue.cpp vulkan_device.cpp vulkan_instance.cpp
          zero_cost_device.cpp zero_cost_memory.cpp zero_cost_resources.cpp
  LINKS ashlar::ashlar ashlar_volk)
set_target_properties(ashlar_device PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# vulkan.hpp is slow to parse, so this file is compiled, and cached, separately.
set_source_files_properties(check.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
