ashlar_add_test(defragmentation THREADS
  SOURCES churn.cpp churn_test.cpp compactor_test.cpp defragmenter_test.cpp incremental_planning_test.cpp
          interference_test.cpp multisample_test.cpp recreate_info_test.cpp threads_test.cpp
  LINKS ashlar_algorithms ashlar_simulated)
