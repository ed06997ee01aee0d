# The layer behind `ashlar run`.
ashlar_add_vulkan_layer(ashlar_emulation ashlar_emulation
  backing_types.cpp device_entry_points.cpp emulated_mapping.cpp emulated_memory.cpp emulated_resources.cpp
  emulation.cpp host_cache.cpp physical_device.cpp process_log.cpp
  ../json/json_file.cpp ../layout/layout.cpp ../layout/layout_files.cpp ../layout/layout_json.cpp ../simulated/system.cpp)
target_link_libraries(ashlar_emulation PRIVATE
  $<COMPILE_ONLY:ashlar::base> $<COMPILE_ONLY:ashlar_volk> nlohmann_json::nlohmann_json)
