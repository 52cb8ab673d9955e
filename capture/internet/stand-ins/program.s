# The stand-in for a binary: a whole x86-64 ELF file, which exits with status 0.
# The padding in its header is a line of shell, so it also ends well when it is piped into one.

    .set BASE, 0x400000
file:
    .ascii "\177ELF\2\1\1\0"    # 64-bit, little-endian, version 1
    .ascii "\nexit 0\n"
    .short 2, 62                # an executable, for x86-64
    .long 1
    .quad BASE + (start - file)
    .quad segment - file, 0     # the program header; no sections
    .long 0
    .short segment - file, start - segment, 1, 0, 0, 0
segment:
    .long 1, 5                  # loaded, to read and execute
    .quad 0, BASE, BASE
    .quad end - file, end - file, 4096
start:
    mov $231, %eax              # exit_group
    xor %edi, %edi
    syscall
end:
