ashlar_add_layer(ashlar
  SOURCES
    context/allocator_lifetime.cpp context/context.cpp context/context_create.cpp context/debug_checks.cpp
    context/epoch_tracker.cpp context/host_access.cpp context/resource_lifetime.cpp
    context/inventory.cpp context/labels.cpp context/leak_report.cpp context/report_writer.cpp context/tag_state.cpp
    defragmentation/move_executor.cpp
    device/driver.cpp device/functions.cpp
    diagnostics/json_blocks.cpp diagnostics/json_dump.cpp diagnostics/json_writer.cpp
    memory/device_memory.cpp memory/memory_allocate_info.cpp memory/memory_chain.cpp memory/memory_import.cpp
    resources/image_planes.cpp resources/requirements.cpp
  NATIVE_SOURCES
    buffers/buffer_cache.cpp buffers/frame_ring.cpp buffers/shared_buffer.cpp buffers/slice_pool_state.cpp
    buffers/slice_labels.cpp buffers/slices.cpp buffers/staging_pool.cpp
    buffers/growable_buffer.cpp
    context/allocator.cpp context/pool.cpp context/recreate_info.cpp
    defragmentation/compactor.cpp defragmentation/defragmenter.cpp defragmentation/move_commands.cpp
    defragmentation/move_recorder.cpp
    device/barrier_recorder.cpp device/queue_limits.cpp device/texel_blocks.cpp
    memory/block_buffer.cpp
    profiling/chrome_trace.cpp profiling/reports.cpp profiling/tags.cpp
    residency/block_closer.cpp residency/heap_balancer.cpp residency/migration_planner.cpp
    residency/promotion_queue.cpp residency/residency.cpp residency/victim_queue.cpp
    resources/aliasing.cpp resources/allocation.cpp resources/resources.cpp
    transfer/buffer_writes.cpp transfer/image_box.cpp transfer/image_transfers.cpp transfer/non_temporal_copy.cpp
    transfer/pending_write_set.cpp transfer/readback.cpp transfer/transfer_reference.cpp transfer/upload_buffers.cpp
    transfer/upload_images.cpp transfer/uploader.cpp
    transfer/inline_updates.cpp
    transient/graph_key.cpp transient/transient_barriers.cpp transient/transient_layout.cpp
    transient/transient_resources.cpp
  LINKS ashlar::allocator)
set_target_properties(ashlar_ashlar PROPERTIES OUTPUT_NAME ashlar)
