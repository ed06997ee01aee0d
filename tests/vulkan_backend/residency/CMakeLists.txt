ashlar_add_test(residency THREADS
  SOURCES migration_test.cpp policy_test.cpp
  LINKS ashlar_algorithms ashlar_simulated)
