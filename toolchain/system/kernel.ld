/* A kernel for `weft run --kernel`. Beside firmware, it has to end by 0x7000. */
PROVIDE(CODE_AT = 0x1000);
PROVIDE(STACK_BYTES = 3K);
INCLUDE layout.ld
