ashlar_add_tool_library(simulated
  SOURCES barriers.cpp binding.cpp buffer_commands.cpp command_buffers.cpp driver.cpp execution.cpp formats.cpp
          image_commands.cpp image_regions.cpp imports.cpp mapping.cpp memory.cpp physical_device.cpp queue.cpp
          requirements.cpp resources.cpp simulated_device.cpp system.cpp
  LINKS ashlar_layout Threads::Threads)
set_target_properties(ashlar_simulated PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# vulkan.hpp is slow to parse, so this file is compiled, and cached, separately.
set_source_files_properties(formats.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(ashlar::simulated ALIAS ashlar_simulated)
