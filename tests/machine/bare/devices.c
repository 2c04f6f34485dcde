/* Drives the devices with no kernel. The first letter of its argument picks a scene, and it reports
 * through tohost. */
#include <weft/hardware.h>

volatile uint64_t tohost;
static uint64_t buffer[1024], message[1000];

__asm__(".globl _start\n_start: ld a0, 16(sp)\n lbu a0, 0(a0)\n call run_scene");

static uint64_t dma_command(uint64_t bytes) { return bytes << WEFT_DMA_LENGTH_SHIFT; }

static void wait_for(uint64_t condition) {
  weft_write(WEFT_WAKE_MASK, condition);
  weft_sleep();
}

static void send(uint64_t destination, uintptr_t address, uint64_t bytes) {
  weft_write(WEFT_DMA_DESTINATION, destination);
  weft_write(WEFT_DMA_ADDRESS, address);
  weft_write(WEFT_DMA_SEND, dma_command(bytes));
}

/* Each node sends over its link 0, and expects the same from there. */
static int exchange(uint64_t buffer_bytes) {
  weft_write(WEFT_DMA_BUFFER_BYTES, buffer_bytes);
  weft_write(WEFT_DMA_GIVE_BUFFER, (uintptr_t)buffer);
  message[999] = weft_read(WEFT_NODE);
  send(WEFT_TO_LINK, (uintptr_t)message, sizeof message);
  wait_for(WEFT_ON_DMA_COMPLETION);
  return weft_read(WEFT_DMA_COMPLETION) == ((uintptr_t)buffer | WEFT_DMA_BUFFER_FULL) &&
         buffer[0] == (sizeof message << WEFT_LENGTH_SHIFT | WEFT_TO_LINK) &&
         buffer[1000] == (weft_read(WEFT_NODE) ^ 1);
}

static int sleep_on_timer(void) {
  weft_write(WEFT_TIMER_COMPARE, 1000000000);
  __asm__ volatile("csrs mie, %0" : : "r"(1 << 7));
  weft_sleep();
  return weft_clock() - 1000000000 < 3;
}

static int scan(void) {
  const uint64_t node = weft_read(WEFT_NODE);
  weft_write(WEFT_CONTROL_VALUE, node);
  weft_write(WEFT_CONTROL_START, WEFT_COMBINE_ADD + WEFT_COMBINE_SCAN);
  wait_for(WEFT_ON_CONTROL_DONE);
  return weft_read(WEFT_CONTROL_RESULT) == node * (node + 1) / 2;
}

/* Only node 0 changes the code. */
__attribute__((noipa)) static int answer(void) { return 1; }
static int patch_code(void) {
  const int first = answer();
  if (weft_read(WEFT_NODE) == 0) *(volatile uint16_t*)(uintptr_t)answer = 0x4509; /* li a0, 2 */
  __asm__ volatile("fence.i");
  weft_write(WEFT_ALARM, 1000);
  wait_for(WEFT_ON_ALARM);
  return first == 1 && answer() == (weft_read(WEFT_NODE) == 0 ? 2 : 1);
}

void run_scene(char scene) {
  int passed = 0;
  if (scene == 'e') passed = exchange(sizeof buffer);
  if (scene == 'l') passed = exchange(64);
  if (scene == 't') passed = sleep_on_timer();
  if (scene == 's') passed = scan();
  if (scene == 'p') passed = patch_code();
  if (scene == 'w') weft_sleep();
  if (scene == 'm') send(0, weft_read(WEFT_MEMORY_END) - 4, 8);
  for (int count = 0; scene == 'o' && count < 100; count++)
    send(0, (uintptr_t)message, sizeof message);
  tohost = passed ? 1 : 2 * 9 + 1;
}
