add_subdirectory(base)
add_subdirectory(device)
add_subdirectory(trace)
add_subdirectory(placement)
