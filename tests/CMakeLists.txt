add_subdirectory(fuzz)
add_subdirectory(samples-benign)
add_subdirectory(unit)

add_executable(hold-and-advance e2e/hold_and_advance.c)
target_link_libraries(hold-and-advance PRIVATE run)
add_executable(fill-queue bench/fill_queue.c)
target_link_libraries(fill-queue PRIVATE queue)
set_target_properties(fill-queue hold-and-advance PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
