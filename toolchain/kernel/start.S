/* The kernel's entry points. It runs with interrupts off, on one stack, and leaves the registers
 * that C functions preserve where they are. */

/* A Frame, as in kernel.hpp. */
.macro  frame op
        .set    offset, 0
        .irp    register, a0, a1, a2, a3, a4, a5, a6, a7, ra, t0, t1, t2, t3, t4, t5, t6
        \op     \register, offset(sp)
        .set    offset, offset + 8
        .endr
.endm
#define FRAME_BYTES (16 * 8)

        .section .text.start, "ax"
        .globl  _start
_start: csrw    mscratch, sp
        lla     sp, stack_top
        lla     t0, trap_entry
        csrw    mtvec, t0
        call    boot
        csrr    sp, mscratch
        li      a0, 0                   /* No function for the C library to call at exit. */
        mret

        .balign 4
trap_entry:
        csrw    mscratch, sp
        lui     sp, %hi(stack_top - FRAME_BYTES)
        addi    sp, sp, %lo(stack_top - FRAME_BYTES)
        frame   sd
        mv      a0, sp
        call    handle_trap
        frame   ld
        csrr    sp, mscratch
        mret
