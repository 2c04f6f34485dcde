# Switches between processes. The calling convention leaves only these registers to be kept.
#define STACK_LIMIT 0x800

        .text
        .globl  weft_switch_context
        .type   weft_switch_context, @function
weft_switch_context:
        sd      ra, 0(a0)
        sd      sp, 8(a0)
        ld      ra, 0(a1)
        ld      sp, 8(a1)
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
        sd      s\n, 16 + 8 * \n(a0)
        fsd     fs\n, 112 + 8 * \n(a0)
        ld      s\n, 16 + 8 * \n(a1)
        fld     fs\n, 112 + 8 * \n(a1)
        .endr
        ld      t0, 208(a1)
        csrrw   t0, STACK_LIMIT, t0
        sd      t0, 208(a0)
        ret
        .size   weft_switch_context, . - weft_switch_context

        .globl  weft_begin_process
        .type   weft_begin_process, @function
weft_begin_process:
        .cfi_startproc
        .cfi_undefined ra
        call    weft_run_process
        .cfi_endproc
        .size   weft_begin_process, . - weft_begin_process

        .section .note.GNU-stack, "", @progbits
