ashlar_add_test(replay SOURCES metrics_test.cpp pattern_test.cpp residency_test.cpp traces_test.cpp verify_test.cpp
  LINKS ashlar_algorithms ashlar_replay ashlar_simulated)
