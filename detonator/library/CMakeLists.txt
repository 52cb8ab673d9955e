library(detonator.library)

add_library(libdetonator SHARED call.c commands.c)
set_target_properties(libdetonator PROPERTIES OUTPUT_NAME detonator VERSION 1.0.0 SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib EXPORT_COMPILE_COMMANDS OFF)
target_link_options(libdetonator PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
configure_file(detonator.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/detonator.pc @ONLY)
configure_file(detonator.h ${PROJECT_BINARY_DIR}/include/detonator.h COPYONLY)
configure_file(detonator.py ${PROJECT_BINARY_DIR}/lib/python3/dist-packages/detonator.py COPYONLY)

install(TARGETS libdetonator DESTINATION lib)
install(FILES detonator.h DESTINATION include)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/detonator.pc DESTINATION lib/pkgconfig)
install(FILES detonator.py DESTINATION lib/python3/dist-packages)
install(DIRECTORY examples DESTINATION share/doc/detonator)

# Only so that the linters know how to compile it.
add_library(library-example OBJECT examples/look.c)
target_include_directories(library-example PRIVATE .)
