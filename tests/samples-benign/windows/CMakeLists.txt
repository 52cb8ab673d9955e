set(output ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

# Further arguments go to the compiler.
function(windows_sample file source machine)
    add_custom_command(OUTPUT ${output}/${file}
        COMMAND ${machine}-w64-mingw32-gcc -Os -s -Wall -Wextra -Werror -Wl,--no-insert-timestamp
            -o ${output}/${file} ${CMAKE_CURRENT_SOURCE_DIR}/${source}.win.c ${ARGN}
        DEPENDS ${source}.win.c marker.h ../marker.h ${libraries})
    add_custom_target(sample-${file} ALL DEPENDS ${output}/${file})
endfunction()

foreach(pair i686:32 x86_64:64)
    string(REPLACE : ";" pair ${pair})
    list(GET pair 0 machine)
    list(GET pair 1 bits)
    windows_sample(dropper-${bits}.exe dropper ${machine} -lwininet)
    windows_sample(idle-${bits}.exe idle ${machine})
    windows_sample(library-${bits}.dll library ${machine} -shared)
endforeach()
windows_sample(acts.exe acts x86_64)
windows_sample(service.exe service x86_64)
windows_sample(invoke.exe invoke x86_64 -lws2_32)
windows_sample(inject.exe inject x86_64)
windows_sample(payload.exe payload x86_64)
windows_sample(add-in.xll add-in x86_64 -shared)
windows_sample(panel.cpl add-in i686 -shared -DCONTROL_PANEL)
set(libraries ${output}/library-64.dll)
windows_sample(needy.exe needs-library x86_64 ${libraries})

add_custom_command(OUTPUT ${output}/installer.msi COMMAND wixl -o ${output}/installer.msi installer.wxs
    DEPENDS installer.wxs idle.win.c WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_target(sample-installer ALL DEPENDS ${output}/installer.msi)

add_custom_command(OUTPUT ${output}/stage.exe ${output}/loader.exe
    COMMAND mcs -warnaserror -out:${output}/stage.exe Stage.cs
    COMMAND mcs -warnaserror -out:${output}/loader.exe -resource:${output}/stage.exe,stage Loader.cs
    DEPENDS Stage.cs Loader.cs WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_target(sample-loader ALL DEPENDS ${output}/loader.exe)
