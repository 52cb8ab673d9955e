cmake_minimum_required(VERSION 3.25)
project(detonator VERSION 0.1.0 LANGUAGES C CXX ASM)

option(BUILD_TESTING "Build the unit tests and the test samples" OFF)
set(FUZZING "" CACHE STRING "For tests/fuzz/run, which builds with clang: search or coverage")
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Hardened)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_FLAGS_HARDENED "-O2 -g -fno-plt")
set(CMAKE_CXX_FLAGS_HARDENED ${CMAKE_C_FLAGS_HARDENED})
if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
    add_compile_options(
        "$<$<COMPILE_LANGUAGE:C,CXX>:-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=3;-fstack-protector-strong;-fstack-clash-protection>")
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Werror;-Wshadow;-Wformat=2;-Wvla>")
add_link_options(LINKER:--build-id,--as-needed,-z,relro,-z,now,-z,noexecstack)
include_directories(${PROJECT_SOURCE_DIR})

# The build folder has the shape of an installation; see common/layout.h.
set(LIBEXEC_FOLDER ${PROJECT_BINARY_DIR}/libexec/detonator)
set(SHARE_FOLDER ${PROJECT_BINARY_DIR}/share/detonator)
file(MAKE_DIRECTORY ${SHARE_FOLDER})

include(cmake/helpers.cmake)
foreach(folder common vmm introspection capture reports images detonator)
    add_subdirectory(${folder})
endforeach()
share(webui-static)
add_subdirectory(packaging)

if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
