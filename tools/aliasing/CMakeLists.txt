ashlar_add_tool_library(aliasing
  SOURCES generators.cpp overlap_count.cpp plan_page.cpp trace_lifetimes.cpp
  LINKS ashlar::allocator ashlar_support ashlar_trace)
