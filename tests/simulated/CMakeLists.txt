ashlar_add_test(simulated THREADS
  SOURCES binding_test.cpp driver_test.cpp image_test.cpp layout_test.cpp memory_test.cpp
          extension_rules_test.cpp transfer_test.cpp
  LINKS ashlar_simulated)
