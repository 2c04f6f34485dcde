/* A program for `weft run --bare`. It starts where memory does, and leaves room below for firmware.
 * Its stack is the loader's, at the top of memory. */
PROVIDE(CODE_AT = 0x10000);
PROVIDE(STACK_BYTES = 0);
INCLUDE layout.ld
