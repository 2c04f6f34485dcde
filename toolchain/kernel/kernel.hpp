// The node kernel: runs one static Linux program in user mode, serves its system calls, and drives
// the network interface. There is no paging; PMP keeps the program out of the kernel.
#pragma once

#include <weft/hardware.h>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace weft::kernel {

using Address = std::uint64_t;

/// The program's registers during a trap. Its pc is in mepc, and its stack pointer in mscratch.
struct Frame {
  std::uint64_t a[8];
  std::uint64_t return_address;
  std::uint64_t temporaries[7];
};

/// The result of a system call, if the part of the kernel that was asked serves it.
using Result = std::optional<long>;

enum Csr {
  mstatus = 0x300,
  mie = 0x304,
  mcounteren = 0x306,
  mscratch = 0x340,
  mepc = 0x341,
  mcause = 0x342,
  mtval = 0x343,
  pmpcfg0 = 0x3a0,
  pmpaddr0 = 0x3b0,
  stack_limit = 0x800
};

template <int Number>
std::uint64_t read_csr() {
  std::uint64_t value = 0;
  asm volatile("csrr %0, %1" : "=r"(value) : "i"(Number));
  return value;
}

template <int Number>
void write_csr(std::uint64_t value) {
  asm volatile("csrw %0, %1" : : "i"(Number), "r"(value));
}

// memory.cpp: from low to high, the program's code, its data and heap, a guard, and its stack.
struct Layout {
  Address code, data, guard, stack, end;
};
extern Layout layout;

void set_up_memory(Address code, Address data, Address program_end);
Result memory_call(long number, const std::uint64_t* a);
std::uint64_t free_memory();

inline bool lies_within(Address begin, Address address, std::uint64_t bytes) {
  return bytes == 0 || (address >= begin && address <= layout.end && bytes <= layout.end - address);
}
inline bool readable(Address address, std::uint64_t bytes) {
  return lies_within(layout.code, address, bytes);
}
inline bool writable(Address address, std::uint64_t bytes) {
  return lies_within(layout.data, address, bytes);
}

/// Copies a result out to the program. Returns 0 or -EFAULT.
long copy_out(Address to, const void* from, std::size_t bytes);
template <class T>
long copy_out(Address to, const T& value) {
  return copy_out(to, &value, sizeof value);
}

// devices.cpp
void set_up_devices();
void handle_interrupt();
Result dma_call(long number, const std::uint64_t* a);
/// Sleeps, serving the network, until a condition holds.
void sleep_until(weft_condition condition);
/// Keeps the network moving after the program has ended.
[[noreturn]] void serve_for_ever();

/// From now on, these conditions call for `start_background`, once.
void watch_for_background(std::uint64_t conditions);

// transport.cpp
long transport_call(long number, const std::uint64_t* a);
/// Has the interrupt return to the library's background routine, unless the library is running.
void start_background();
/// Before a system call waits for `awaited`. Returns the cycle at which its own alarm is due.
std::uint64_t begin_wait_beside_background(std::uint64_t awaited);
/// Runs the background routine, so that a node that waits still answers its peers. Returns the
/// `conditions` without an alarm that was only the routine's.
std::uint64_t serve_background_in_wait(std::uint64_t conditions, std::uint64_t wake_at);
/// Has the exit call return to the library, if that has work to go on with.
Result start_lingering();

// files.cpp
Result file_call(long number, const std::uint64_t* a);
long read_file_at(long file, Address to, std::uint64_t bytes, std::uint64_t offset);

// clocks.cpp
Result clock_call(long number, const std::uint64_t* a);

// process.cpp
Result process_call(long number, const std::uint64_t* a);
long process_id();

// signals.cpp
Result signal_call(long number, Frame& frame);
/// Starts the handler of a signal that the program has sent itself, or ends the run.
void deliver_signals(Frame& frame);

}  // namespace weft::kernel
