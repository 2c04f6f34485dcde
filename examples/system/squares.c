/* What host.py boots: it answers each number with its square, and ends at 0.
 *
 *   weft-cc --bare -O2 -Wl,--defsym=CODE_AT=0x14000 squares.c -o squares
 *   riscv64-linux-gnu-objcopy -O binary squares squares.bin */
#include "link.h"

int main(void) {
  for (;;) {
    struct packet question;
    const unsigned link = link_receive(&question);
    if (question.body == 0) return 0;
    link_send(link, question.body, question.body * question.body);
  }
}
