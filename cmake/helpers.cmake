set(SANITIZERS -fsanitize=address,undefined -fno-sanitize-recover=all)
if(FUZZING STREQUAL "search")
    list(APPEND SANITIZERS -fsanitize=fuzzer-no-link)
elseif(FUZZING STREQUAL "coverage")
    set(SANITIZERS -fprofile-instr-generate -fcoverage-mapping)
endif()

# library(NAME SOURCES file... [USES library...] [SYSTEM library...])
# Also makes NAME_checked, the same code under ASan and UBSan, for the unit tests.
function(library name)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;USES;SYSTEM")
    add_library(${name} STATIC ${given_SOURCES})
    target_link_libraries(${name} PUBLIC ${given_USES} ${given_SYSTEM})

    list(TRANSFORM given_USES APPEND _checked)
    add_library(${name}_checked STATIC EXCLUDE_FROM_ALL ${given_SOURCES})
    set_target_properties(${name}_checked PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    target_compile_options(${name}_checked PUBLIC ${SANITIZERS} -O1)
    target_link_options(${name}_checked PUBLIC ${SANITIZERS})
    target_link_libraries(${name}_checked PUBLIC ${given_USES} ${given_SYSTEM})
endfunction()

# helper_program(NAME SOURCES file... USES library...)
# A program that users do not start themselves: a role, or the agent.
function(helper_program name)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;USES")
    add_executable(${name} ${given_SOURCES})
    target_link_libraries(${name} PRIVATE ${given_USES})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LIBEXEC_FOLDER})
endfunction()

# embed(SYMBOL FILE)
# Makes a library SYMBOL that defines a `const struct embedded SYMBOL` holding the file.
function(embed symbol file)
    cmake_path(ABSOLUTE_PATH file)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.s)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/embed.s.in ${source} @ONLY)
    set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file})
    add_library(${symbol} STATIC ${source})
    set_target_properties(${symbol} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

# share(PATH)
# Shows a file or a folder of the source in share/detonator.
function(share path)
    cmake_path(GET path FILENAME name)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${path} ${SHARE_FOLDER}/${name} SYMBOLIC)
endfunction()
