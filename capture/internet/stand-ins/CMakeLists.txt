# What the simulated internet serves. A sample can read these, so none says what it is.
embed(stand_in_shell script.sh)
embed(stand_in_python script.py)
embed(stand_in_perl script.pl)
embed(stand_in_page page.html)
embed(stand_in_node_module module.js)
embed(stand_in_python_module module.py)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(tar tar --format=ustar --owner=0 --group=0 --mode=755 --mtime=@1704067200 -C ${here})
add_custom_command(OUTPUT program files.tar files.tgz files.zip
    COMMAND ${CMAKE_C_COMPILER} -c ${here}/program.s -o program.o
    COMMAND ${CMAKE_OBJCOPY} -O binary -j .text program.o program
    COMMAND ${tar} -cf files.tar script.sh
    COMMAND ${tar} -czf files.tgz script.sh
    COMMAND ${CMAKE_COMMAND} -E chdir ${here} ${CMAKE_COMMAND} -E tar cf ${CMAKE_CURRENT_BINARY_DIR}/files.zip
            --format=zip --mtime=2024-01-01 script.sh
    DEPENDS program.s script.sh)
add_custom_target(stand_in_files DEPENDS program files.tar files.tgz files.zip)
foreach(pair program:program tar:files.tar tgz:files.tgz zip:files.zip)
    string(REPLACE ":" ";" pair ${pair})
    list(POP_FRONT pair name file)
    embed(stand_in_${name} ${CMAKE_CURRENT_BINARY_DIR}/${file})
    add_dependencies(stand_in_${name} stand_in_files)
endforeach()
