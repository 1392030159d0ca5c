/* Flash and RAM start where an RP2040's do. The stack takes whatever RAM is left. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x10000000, LENGTH = 64K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 32K
}

ENTRY(reset)

SECTIONS {
    .text : {
        KEEP(*(.vectors))
        *(.text*)
        *(.rodata*)
    } > FLASH

    .data : {
        data_start = .;
        *(.data*)
        data_end = .;
    } > RAM AT > FLASH
    data_image = LOADADDR(.data);

    .bss : {
        bss_start = .;
        *(.bss*)
        bss_end = .;
    } > RAM

    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
