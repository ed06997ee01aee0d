ashlar_add_layer(allocator
  SOURCES
    arena/arena.cpp arena/shard.cpp
    blocks/block_allocator.cpp blocks/block_eviction.cpp blocks/block_sizes.cpp blocks/empty_block_cache.cpp
    blocks/heap_accounting.cpp blocks/retention_policy.cpp
    common/memory_types.cpp
    core/core.cpp core/memory_reclaimer.cpp core/pool_registry.cpp core/slow_path.cpp
    defragmentation/defragmentation_planner.cpp defragmentation/evacuation.cpp
    statistics/block_statistics.cpp statistics/inspector.cpp
  NATIVE_SOURCES
    defragmentation/migration.cpp
    statistics/validation.cpp statistics/walk.cpp
    aliasing/aliasing_planner.cpp aliasing/conflict_graph.cpp aliasing/greedy_layout.cpp aliasing/layout_branching.cpp
    aliasing/layout_search.cpp
  LINKS ashlar::tlsf Vulkan::Headers)
