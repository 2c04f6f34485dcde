// Waiting, calls to the host, and the end of a program.
#include <weft/system.h>

#include <cstdint>

void weft_wait_for(std::uint64_t conditions) {
  const std::uint64_t before = weft_read(WEFT_WAKE_MASK);
  weft_write(WEFT_WAKE_MASK, conditions);
  do {
    weft_sleep();
  } while ((weft_read(WEFT_CONDITIONS) & conditions) == 0);
  weft_write(WEFT_WAKE_MASK, before);
}

std::int64_t weft_call_host(weft_service_call* call) {
  // A handler might make a call of its own, and the port takes one at a time.
  std::uint64_t enabled = 0;
  asm volatile("csrrw %0, mie, zero" : "=r"(enabled) : : "memory");
  weft_write(WEFT_SERVICE_CALL, reinterpret_cast<std::uint64_t>(call));
  if (call->service < WEFT_EXIT) weft_wait_for(WEFT_ON_SERVICE_DONE);
  asm volatile("csrw mie, %0" : : "r"(enabled) : "memory");
  return call->result;
}

void weft_exit(int status) {
  std::uint64_t hart = 0;
  asm("csrr %0, mhartid" : "=r"(hart));
  weft_service_call call{};
  call.service = hart == 0 ? WEFT_EXIT : WEFT_ABORT;
  call.arguments[0] = status;
  if (hart == 0 || status != 0) weft_call_host(&call);

  weft_write(WEFT_WAKE_MASK, 0);
  if (weft_interrupts(0) != 0) {
    weft_interrupts(1);
  } else {
    asm volatile("csrw mie, zero");  // Or an interrupt that is never taken would end every sleep.
  }
  while (true) weft_sleep();
}
