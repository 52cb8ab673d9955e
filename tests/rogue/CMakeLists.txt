# It runs in 32-bit mode, as the PVH protocol starts it, but the engines load only 64-bit ELF files.
add_executable(rogue start.s driver.c rogue.c)
set_target_properties(rogue PROPERTIES POSITION_INDEPENDENT_CODE OFF LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/layout.ld)
target_compile_options(rogue PRIVATE -m32 -ffreestanding -fno-pie -fno-stack-protector -mgeneral-regs-only
    -idirafter /usr/include/${CMAKE_LIBRARY_ARCHITECTURE})
target_link_options(rogue PRIVATE -m32 -nostdlib -static LINKER:--build-id=none,--no-warn-rwx-segments
    -T ${CMAKE_CURRENT_SOURCE_DIR}/layout.ld)
add_custom_command(TARGET rogue POST_BUILD
    COMMAND ${CMAKE_OBJCOPY} -O elf64-x86-64 rogue ${PROJECT_BINARY_DIR}/tests/rogue-kernel)
