# The entry point of the PVH boot protocol, and the note that names it.
    .section .note.Xen, "a", @note
    .balign 4
    .long 4, 8, 18
    .asciz "Xen"
    .long start, 0

    .text
    .globl start
start:
    mov $stack_top, %esp
    cld
    call rogue_main

    .bss
    .skip 16384
stack_top:

    .section .note.GNU-stack, "", @progbits
