ashlar_add_layer(vma
  SOURCES
    entry_points/bind.cpp entry_points/create.cpp entry_points/defragmentation.cpp entry_points/find_type.cpp
    entry_points/lifetime.cpp entry_points/mapping.cpp entry_points/memory.cpp entry_points/pools.cpp
    entry_points/properties.cpp entry_points/statistics.cpp entry_points/virtual_blocks.cpp
    entry_points/volk_import.cpp
    errors.cpp function_table.cpp hooks.cpp translate.cpp usages.cpp virtual_block.cpp win32_handles.cpp
  LINKS ashlar::ashlar ashlar::linear)
# Ashlar links to no loader, so this build takes its Vulkan functions from VmaVulkanFunctions.
target_compile_definitions(ashlar_vma PRIVATE VMA_STATIC_VULKAN_FUNCTIONS=0)
set_target_properties(ashlar_vma PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
if(WIN32)
  target_compile_definitions(ashlar_vma PRIVATE VK_USE_PLATFORM_WIN32_KHR NOMINMAX) # For vmaGetMemoryWin32Handle.
endif()
