ashlar_add_test(safety THREADS
  SOURCES fallback_test.cpp lifetime_test.cpp mapping_test.cpp messages_test.cpp reentry_test.cpp
  LINKS ashlar::vma ashlar_simulated)

# Compiled only, and apart from the unity build, since Xlib defines many macros.
add_library(xlib_order OBJECT xlib_order.cpp)
target_link_libraries(xlib_order PRIVATE ashlar::ashlar)
ashlar_warnings(xlib_order)
