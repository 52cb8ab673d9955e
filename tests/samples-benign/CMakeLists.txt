set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/samples)

add_executable(dropper-dynamic dropper.c)
add_executable(dropper-static dropper.c)
target_link_options(dropper-static PRIVATE -static)

add_executable(needs-library needs-library.c)
target_link_libraries(needs-library PRIVATE -Wl,--no-as-needed yara)
