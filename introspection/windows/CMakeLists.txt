# The programs that the agent puts into Wine. They have MinGW's headers and import libraries, and none of its code.
find_program(MCS mcs REQUIRED)
set(mingw /usr/x86_64-w64-mingw32)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(compile ${CLANG} -std=gnu17 -Os -mno-stack-arg-probe -Wall -Wextra -Wno-unused-parameter -Werror
    -I ${PROJECT_SOURCE_DIR} -isystem ${mingw}/include)
file(GLOB_RECURSE headers *.h)

# windows_program(FILE ENTRY SOURCES file... LIBRARIES name...)
function(windows_program file entry)
    cmake_parse_arguments(PARSE_ARGV 2 given "" "" "SOURCES;LIBRARIES")
    list(TRANSFORM given_LIBRARIES PREPEND -l)
    add_custom_command(OUTPUT ${file}
        COMMAND ${compile} -target x86_64-w64-mingw32 -nostdlib -fuse-ld=lld -s ${entry}
                -Wl,--no-insert-timestamp,--stack,0x400000 -L ${mingw}/lib -o ${file} ${given_SOURCES} ${support}
                ntdll.lib ${given_LIBRARIES} -lkernel32 -lmsvcrt-os
        DEPENDS ${given_SOURCES} ${support} ${headers} ntdll.lib ${here}/scripts/wmic.js)
    embed_made(${file})
endfunction()

macro(embed_made file)
    string(MAKE_C_IDENTIFIER ${file} symbol)
    embed(${symbol} ${CMAKE_CURRENT_BINARY_DIR}/${file})
    set_property(GLOBAL APPEND PROPERTY windows_programs ${symbol})
endmacro()

add_custom_command(OUTPUT ntdll.lib COMMAND ${LLD_LINK} /machine:x64 /def:${here}/support/ntdll.def /out:ntdll.lib
    DEPENDS support/ntdll.def)
find_files(support support/*.win.c)
find_files(tools tools/*.win.c)
find_files(scripts scripts/*.win.c)
file(CONFIGURE OUTPUT wmic.s CONTENT ".data\n.globl wmic_js\nwmic_js:\n.incbin \"${here}/scripts/wmic.js\"\n.byte 0\n")
set(program -Wl,--entry,start)
set(library -shared -Wl,--entry,accept_loading)

windows_program(tools.exe ${program} SOURCES ${tools})
windows_program(scripts.exe ${program} SOURCES ${scripts} ${CMAKE_CURRENT_BINARY_DIR}/wmic.s
    LIBRARIES ole32 oleaut32 advapi32 uuid)
windows_program(powershell.exe ${program} SOURCES ${here}/dotnet/powershell.win.c ${here}/dotnet/runtime.win.c)
windows_program(dotnet.exe ${program} SOURCES ${here}/dotnet/mscoree.win.c ${here}/dotnet/runtime.win.c)
windows_program(mscoree.dll "${library}" SOURCES ${here}/dotnet/mscoree.win.c ${here}/dotnet/runtime.win.c)
windows_program(amsi.dll "${library}" SOURCES ${here}/dotnet/amsi.win.c)

add_custom_command(OUTPUT mscoree32.dll
    COMMAND ${compile} -target i686-w64-mingw32 -c ${here}/dotnet/mscoree32.win.c -o mscoree32.o
    COMMAND ${LLD_LINK} -lldmingw -kill-at /machine:x86 /def:${here}/dotnet/kernel32.def /out:kernel32.lib
    COMMAND ${LLD_LINK} -lldmingw -stdcall-fixup /dll /noentry /safeseh:no /timestamp:0 /out:mscoree32.dll mscoree32.o kernel32.lib
    DEPENDS dotnet/mscoree32.win.c dotnet/kernel32.def ${headers})
embed_made(mscoree32.dll)

add_custom_command(OUTPUT StartupHook.dll
    COMMAND ${MCS} -warn:4 -warnaserror -target:library -out:StartupHook.dll ${here}/dotnet/StartupHook.cs
    DEPENDS dotnet/StartupHook.cs)
embed_made(StartupHook.dll)

embed(answers_txt tools/answers.txt)
embed_each(module dotnet/*.ps?1)
set_property(GLOBAL APPEND PROPERTY windows_programs answers_txt ${module})
