set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/samples)

add_executable(dropper-dynamic dropper.c)
add_executable(dropper-static dropper.c)
target_link_options(dropper-static PRIVATE -static)

add_executable(needs-library needs-library.c)
target_link_libraries(needs-library PRIVATE -Wl,--no-as-needed yara)

foreach(name choosy flood routes tricks waits)
    add_executable(${name} ${name}.c)
endforeach()

add_custom_command(OUTPUT implant-table.h
    COMMAND ${PYTHON} -c "import sys; open(sys.argv[2], 'w').write(', '.join(str(0x5a ^ (b != 10) * b) for b in open(sys.argv[1], 'rb').read()))"
            ${CMAKE_CURRENT_SOURCE_DIR}/implant.txt implant-table.h
    DEPENDS implant.txt VERBATIM)
add_executable(implant implant.c implant-table.h)
target_include_directories(implant PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_library(library SHARED library.c)
add_library(exports SHARED exports.c)
set_target_properties(library exports PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_executable(program-32 program-32.c)
target_compile_options(program-32 PRIVATE -m32 -fno-stack-protector -fno-pie)
target_link_options(program-32 PRIVATE -m32 -nostdlib -static)

add_subdirectory(foreign)
add_subdirectory(windows)
