ENTRY(start)
PHDRS { all PT_LOAD; notes PT_NOTE; }
SECTIONS {
    . = 2M;
    .text : { *(.text*) *(.rodata*) *(.data*) } :all
    .notes : { *(.note.Xen) } :all :notes
    .bss : { *(.bss*) } :all
    /DISCARD/ : { *(.eh_frame) *(.note.*) }
}
