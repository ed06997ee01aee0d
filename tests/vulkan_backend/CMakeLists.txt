ashlar_add_test(vulkan_backend
  SOURCES context/debug_checks_test.cpp context/epoch_tracker_test.cpp context/failures_test.cpp
          context/host_access_test.cpp context/limits_test.cpp device/features_test.cpp device/real_device_test.cpp
          resources/aliasing_test.cpp resources/handles_test.cpp
  LINKS ashlar_algorithms ashlar_simulated)

# buffers/ and transfer/ share one program, since they share a fixture and each program costs compile time.
ashlar_add_test(streaming THREADS
  SOURCES buffers/buffer_cache_test.cpp buffers/frame_ring_test.cpp buffers/growable_buffer_test.cpp
          buffers/slices_test.cpp
          transfer/buffer_model_test.cpp transfer/failures_test.cpp transfer/image_model_test.cpp
          transfer/images_test.cpp transfer/inline_updates_test.cpp transfer/readback_test.cpp
          transfer/regions_test.cpp transfer/steady_state_test.cpp transfer/transfer_queue_test.cpp
          transfer/uploader_test.cpp
  LINKS ashlar_algorithms ashlar_simulated)

add_subdirectory(defragmentation)
add_subdirectory(profiling)
add_subdirectory(residency)
add_subdirectory(vma)
add_subdirectory(transient)
