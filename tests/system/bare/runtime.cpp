// Uses the run-time library. The first letter of its argument picks a scene.
#include <weft/system.h>

#include <climits>
#include <cstring>

namespace {

struct Constructed {
  Constructed() : nodes(static_cast<int>(weft_read(WEFT_NODES))) {}
  ~Constructed() { weft_printf("destroyed\n"); }
  int nodes;
} constructed;

volatile int ticks = 0;
volatile double scratch = 1;

void print() {
  weft_printf("%d %i %ld %u %lu %zx %p\n", INT_MIN, 0, LONG_MIN, UINT_MAX, ULONG_MAX, sizeof(long),
              reinterpret_cast<void*>(0xbeef));
  weft_printf("[%5d] [%-5d] [%05d] [%3s] [%c] 100%%\n%300s\n", -42, 42, -42, "long", 'x', "end");
}

void tick(weft_trap* trap) {
  if (trap->cause != WEFT_CAUSE_TIMER) weft_fatal_trap(trap);
  scratch = scratch * 1.5 + scratch / 3;
  ticks = ticks + 1;
  weft_write(WEFT_TIMER_COMPARE, weft_clock() + 500);
}

[[gnu::noipa]] double harmonic(int terms) {
  double sum = 0;
  for (int term = 1; term <= terms; ++term) sum += 1.0 / term;
  return sum;
}

bool interrupts_keep_registers() {
  const double undisturbed = harmonic(5000);
  weft_on_trap(tick);
  weft_write(WEFT_TIMER_COMPARE, 0);
  weft_interrupts(1);
  const double disturbed = harmonic(5000);
  weft_interrupts(0);
  return disturbed == undisturbed && ticks > 10;
}

[[gnu::noipa]] bool moves_both_ways(char* text, std::size_t bytes) {
  std::memmove(text + 1, text, bytes);
  std::memmove(text + 3, text + 4, bytes);
  return std::memcmp(text, "aabdfghh", 2 * bytes) == 0 && std::memcmp(text, "aac", bytes - 1) < 0;
}

}  // namespace

int main(int argc, char** argv) {
  const char scene = argc > 1 ? argv[1][0] : '\0';
  char text[] = "abcdefgh";
  if (scene == 'p') print();
  if (scene == 'c') return constructed.nodes;
  if (scene == 'i') return interrupts_keep_registers() ? 0 : 1;
  if (scene == 'm') return moves_both_ways(text, 4) ? 0 : 1;
  if (scene == 'h') weft_on_trap(tick);
  if (scene == 'h' || scene == 'f') weft_write(WEFT_DMA_DESTINATION, 99);
}
