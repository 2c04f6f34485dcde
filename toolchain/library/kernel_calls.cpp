// What the messaging code asks of the node kernel, when it runs in the program.
#include <weft/hardware.h>

#include <cstring>

#include "library/call_kernel.hpp"
#include "messaging/basics.hpp"
#include "messaging/dma_port.hpp"
#include "messaging/messaging.hpp"

namespace weft::messaging {
namespace {

using library::call_kernel;

void require_memory(long result) {
  if (result != 0) fail("a message buffer lies outside the program's memory");
}

}  // namespace

void fail(const char* explanation) {
  call_kernel(kernel::fail, explanation, std::strlen(explanation));
  __builtin_trap();
}

void abort_machine(int status) {
  call_kernel(kernel::abort_machine, status);
  __builtin_trap();
}

void dma_port::attach(Inbox& inbox) {
  if (call_kernel(kernel::dma_attach, &inbox) != 0)
    fail("the node's kernel does not drive the DMA engine for this library");
}

void dma_port::send(std::uint64_t destination, const void* data, std::uint64_t command) {
  require_memory(call_kernel(kernel::dma_send, destination, data, command));
}

void dma_port::add_to_group(const std::int32_t* nodes, std::size_t count) {
  require_memory(call_kernel(kernel::dma_add_to_group, nodes, count));
}

void dma_port::open_window(void* data, std::uint64_t command) {
  require_memory(call_kernel(kernel::dma_open_window, data, command));
}

void dma_port::resume() { call_kernel(kernel::dma_resume); }

void dma_port::look(Inbox& /*inbox*/) { weft_fence(); }  // Any interrupt that is due is taken here.

void dma_port::await(Inbox& inbox, std::uint64_t conditions) {
  set_wake_mask(conditions);
  // A hart takes interrupts only at observation points, so none can slip in between test and sleep.
  long news = 0;
  asm volatile("lbu %0, %1\n bnez %0, 1f\n wfi\n1:" : "=&r"(news) : "m"(inbox.news) : "memory");
}

}  // namespace weft::messaging
