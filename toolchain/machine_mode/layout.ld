/* The kernel and the firmware share the 64 KiB below a program. Code and data are in separate pages,
 * so that all nodes can share the code. The link gives CODE_AT, CODE_END, DATA_AT and DATA_END.
 * Tables that are seldom used come last, so that most nodes touch only one page of data. */
ENTRY(_start)

PHDRS {
  code PT_LOAD FLAGS(5);
  data PT_LOAD FLAGS(6);
}

SECTIONS {
  .text CODE_AT : { *(.text.start) *(.text .text.*) } :code
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } :code
  ASSERT(. <= CODE_END, "the code does not fit")

  . = DATA_AT;
  .data : { *(.data .data.* .sdata .sdata.*) } :data
  .bss : { *(.sbss .sbss.* .bss .bss.*) } :data
  .stack (NOLOAD) : ALIGN(16) {
    . += 2K;
    stack_top = .;
  } :data
  .seldom (NOLOAD) : { *(.seldom) } :data
  ASSERT(. <= DATA_END, "the data does not fit")

  /DISCARD/ : { *(.eh_frame .note.*) }
}
