#include "host/gdb/documents.hpp"

#include <fmt/format.h>

#include "isa/disassembler.hpp"
#include "isa/privileged.hpp"

namespace weft::host::gdb {
namespace {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const bool special = letter == '<' || letter == '>' || letter == '&' || letter == '"';
    result += special ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return result;
}

std::string one_register(std::string_view name, unsigned number, std::string_view type = "int") {
  // A call from the debugger must not wind back CSRs such as the counters when it returns.
  return fmt::format(R"(<reg name="{}" regnum="{}" type="{}" bitsize="64" save-restore="{}"/>)",
                     name, number, type, number <= first_csr + isa::csr::fcsr ? "yes" : "no");
}

std::string feature(std::string_view name, std::string_view registers) {
  return fmt::format(R"(<feature name="org.gnu.gdb.riscv.{}">{}</feature>)", name, registers);
}

}  // namespace

std::string describe_registers() {
  constexpr unsigned pmp_entries = 16, entries_per_config = 4;
  std::string integers, floats, csrs;
  for (isa::Register index = 0; index < isa::first_float; ++index) {
    integers += one_register(isa::register_name(index), index);
    floats += one_register(isa::register_name(isa::first_float + index), first_float + index,
                           "ieee_double");
  }
  integers += one_register("pc", pc, "code_ptr");
  for (const auto& [number, name] : isa::named_csrs())
    (number <= isa::csr::fcsr ? floats : csrs) += one_register(name, first_csr + number);
  for (unsigned index = 0; index < pmp_entries; ++index) {
    csrs += one_register(fmt::format("pmpaddr{}", index), first_csr + isa::csr::pmpaddr0 + index);
    if (index < pmp_entries / entries_per_config && index % 2 == 0)
      csrs += one_register(fmt::format("pmpcfg{}", index), first_csr + isa::csr::pmpcfg0 + index);
  }
  // The system is named for the sake of bare programs, whose firmware would get no symbols.
  return "<target><architecture>riscv:rv64</architecture><osabi>GNU/Linux</osabi>" +
         feature("cpu", integers) + feature("fpu", floats) + feature("csr", csrs) +
         feature("virtual", one_register("priv", privilege)) + "</target>";
}

std::string describe_threads(std::span<const Thread> threads) {
  std::string text = "<threads>";
  for (const Thread& thread : threads) {
    text += fmt::format(R"(<thread id="{:x}" name="{}">{}</thread>)", thread.id,
                        escaped(thread.name), escaped(thread.state));
  }
  return text + "</threads>";
}

std::string describe_libraries(std::span<const std::string> paths) {
  std::string text = R"(<library-list-svr4 version="1.0">)";
  // Each needs a link map address of its own, though there is no link map.
  for (std::size_t index = 0; index < paths.size(); ++index) {
    text += fmt::format(R"(<library name="{}" lm="{:#x}" l_addr="0x0" l_ld="0x0" lmid="0x0"/>)",
                        escaped(paths[index]), index + 1);
  }
  return text + "</library-list-svr4>";
}

}  // namespace weft::host::gdb
