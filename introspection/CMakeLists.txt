find_program(CLANG NAMES clang clang-14 REQUIRED)
add_custom_command(OUTPUT hooks.o
    COMMAND ${CLANG} -target bpf -mcpu=v3 -O2 -g -Wall -Wextra -Wno-unused-parameter -Werror
            -ffile-prefix-map=${PROJECT_SOURCE_DIR}=. -fdebug-compilation-dir=.
            -I ${PROJECT_SOURCE_DIR} -idirafter /usr/include/${CMAKE_LIBRARY_ARCHITECTURE}
            -MD -MF hooks.d -c ${CMAKE_CURRENT_SOURCE_DIR}/agent/hooks/hooks.bpf.c -o hooks.o
    DEPENDS agent/hooks/hooks.bpf.c
    DEPFILE hooks.d)
embed(hooks_object ${CMAKE_CURRENT_BINARY_DIR}/hooks.o)


find_program(LLD_LINK NAMES lld-link lld-link-14 REQUIRED)
set(wine ${CMAKE_CURRENT_SOURCE_DIR}/agent/wine)
add_custom_command(OUTPUT launcher.exe
    COMMAND ${CLANG} -target x86_64-pc-windows-msvc -std=c17 -ffreestanding -Os -Wall -Wextra -Werror
            -I ${PROJECT_SOURCE_DIR} -c ${wine}/launcher.win.c -o launcher.obj
    COMMAND ${LLD_LINK} /machine:x64 /def:${wine}/kernel32.def /out:kernel32.lib
    COMMAND ${LLD_LINK} /entry:launch /subsystem:console /timestamp:0 /out:launcher.exe launcher.obj kernel32.lib
    DEPENDS agent/wine/launcher.win.c agent/wine/kernel32.def ${PROJECT_SOURCE_DIR}/common/windows.h)
embed(launcher_program ${CMAKE_CURRENT_BINARY_DIR}/launcher.exe)

add_subdirectory(windows)
get_property(windows_programs GLOBAL PROPERTY windows_programs)

embed_each(driver desktop/*.*)

library(introspection USES common)
library(introspection.receiver USES introspection common.stored)
helper_program(receiver SOURCES receiver/main.c USES introspection.receiver common.jail common.allocator)

library(introspection.agent.persistence USES introspection)
embed(apis_txt agent/wine/apis.txt)
library(introspection.agent.wine USES introspection common.binary SYSTEM z apis_txt launcher_program ${windows_programs})
find_package(PkgConfig REQUIRED)
pkg_check_modules(BPF REQUIRED libbpf)
library(introspection.agent.machine USES introspection)
library(introspection.agent USES introspection.agent.machine introspection.agent.persistence introspection.agent.wine
    SYSTEM hooks_object ${driver} ${BPF_STATIC_LIBRARIES})
helper_program(agent SOURCES agent/main.c USES introspection.agent)
target_link_options(agent PRIVATE -static-pie -s)
