add_subdirectory(algorithms)
add_subdirectory(device)
add_subdirectory(trace)
