/* Where bare programs, kernels and firmware start. Memory is zero at reset, so nothing clears it,
 * and a bare program with no variables touches only the page at the top of its stack. */
#define FLOATING_POINT_INITIAL (1 << 13)
#define TIMER_AND_DEVICE_INTERRUPTS (1 << 7 | 1 << 11)

        .section .text.start, "ax"
        .globl  _start
        .type   _start, @function
_start: .cfi_startproc
        .cfi_undefined ra
        mv      s0, sp
        lui     t0, %hi(STACK_BYTES)
        addi    t0, t0, %lo(STACK_BYTES)
        beqz    t0, 1f                  /* A bare program keeps the loader's stack. */
        lla     t0, weft_program
        sd      a0, 0(t0)
        sd      a1, 8(t0)
        sd      a2, 16(t0)
        sd      a3, 24(t0)
        sd      sp, 32(t0)
        lla     sp, stack_top

1:      li      t0, FLOATING_POINT_INITIAL
        csrs    mstatus, t0
        li      t0, TIMER_AND_DEVICE_INTERRUPTS
        csrw    mie, t0

        lla     s1, constructors_begin
        lla     s2, constructors_end
2:      beq     s1, s2, 3f
        ld      t1, 0(s1)
        addi    s1, s1, 8
        jalr    t1
        j       2b

3:      ld      a0, 0(s0)
        addi    a1, s0, 8
        call    main
        call    weft_exit
        .cfi_endproc
        .size   _start, . - _start

        .section .bss.weft_program, "aw", @nobits
        .globl  weft_program
        .balign 8
weft_program:
        .zero   40
