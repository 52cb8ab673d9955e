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

library(exchanges SOURCES agent/wine/exchanges.c USES common)
library(wire SOURCES frames.c agent/outbox.c USES common)
library(cron SOURCES agent/persistence/cron.c USES common)
library(introspection SOURCES events.c receiver/decoder.c receiver/kinds.c USES wire stored)

helper_program(receiver SOURCES receiver/main.c USES introspection jail sure_memory)
helper_program(agent
    SOURCES agent/boot.c agent/connections.c agent/drops.c agent/dumps.c agent/gate.c agent/groups.c
            agent/init.c agent/job.c
            agent/main.c agent/monitor.c agent/persistence/leavings.c agent/persistence/schedule.c
            agent/persistence/triggers.c agent/sleepers.c agent/vigil.c agent/wine/screens.c
    USES cron exchanges wire hooks_object launcher_program bpf elf z)
target_link_options(agent PRIVATE -static-pie -s)
