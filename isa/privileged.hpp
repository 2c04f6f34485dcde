// Numbers from the privileged architecture.
#pragma once

#include <cstdint>

namespace weft::isa {

/// Values of mcause.
namespace cause {
constexpr std::uint64_t fetch_fault = 1, illegal_instruction = 2, breakpoint = 3;
constexpr std::uint64_t misaligned_load = 4, load_fault = 5, misaligned_store = 6, store_fault = 7;
constexpr std::uint64_t user_call = 8, machine_call = 11;
constexpr std::uint64_t stack_overflow = 24;  ///< The first of those left for custom use.
/// Added to the number of an interrupt line.
constexpr std::uint64_t interrupt = std::uint64_t{1} << 63;
}  // namespace cause

/// Bit numbers in mip and mie.
namespace interrupt_line {
constexpr unsigned software = 3, timer = 7, external = 11;
constexpr std::uint64_t all = 1U << software | 1U << timer | 1U << external;
}  // namespace interrupt_line

/// Fields of mstatus.
namespace status {
constexpr std::uint64_t mie = 1U << 3, mpie = 1U << 7, mpp = 3U << 11, fs = 3U << 13;
constexpr std::uint64_t mprv = 1U << 17, tw = 1U << 21;
constexpr std::uint64_t uxl_64 = std::uint64_t{2} << 32, sd = std::uint64_t{1} << 63;
}  // namespace status

namespace csr {
constexpr unsigned fflags = 0x001, frm = 0x002, fcsr = 0x003;
constexpr unsigned mstatus = 0x300, misa = 0x301, mie = 0x304, mtvec = 0x305, mcounteren = 0x306;
constexpr unsigned menvcfg = 0x30a, mcountinhibit = 0x320, mhpmevent3 = 0x323, mhpmevent31 = 0x33f;
constexpr unsigned mscratch = 0x340, mepc = 0x341, mcause = 0x342, mtval = 0x343, mip = 0x344;
constexpr unsigned pmpcfg0 = 0x3a0, pmpcfg14 = 0x3ae, pmpaddr0 = 0x3b0, pmpaddr63 = 0x3ef;
constexpr unsigned tselect = 0x7a0, tdata3 = 0x7a3;
constexpr unsigned stack_limit = 0x800;  ///< The first of those left for custom use in user mode.
constexpr unsigned mcycle = 0xb00, minstret = 0xb02, mhpmcounter3 = 0xb03, mhpmcounter31 = 0xb1f;
constexpr unsigned cycle = 0xc00, time = 0xc01, instret = 0xc02;
constexpr unsigned mvendorid = 0xf11, mhartid = 0xf14, mconfigptr = 0xf15;
}  // namespace csr

}  // namespace weft::isa
