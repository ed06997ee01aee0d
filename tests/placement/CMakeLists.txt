ashlar_add_test(placement
  SOURCES best_fit_test.cpp buddy_test.cpp contract_test.cpp linear_test.cpp random_test.cpp scale_test.cpp
          textbook_fits_test.cpp tlsf_test.cpp validate_test.cpp
  LINKS ashlar_algorithms ashlar_contract)
