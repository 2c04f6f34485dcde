/* Firmware for `weft run --firmware`, between the kernel and the program. */
PROVIDE(CODE_AT = 0x7000);
PROVIDE(STACK_BYTES = 3K);
INCLUDE layout.ld
