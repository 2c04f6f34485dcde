// Instructions and registers as text, in the GNU assembler's syntax.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "isa/instruction.hpp"

namespace weft::isa {

/// Uses no aliases, and shows a compressed instruction as the one that it stands for.
std::string disassemble(std::uint32_t encoding, std::uint64_t pc);

/// The name in the calling convention: "sp", "fa0".
std::string_view register_name(Register index);

struct NamedCsr {
  unsigned number;
  std::string_view name;
};

/// The CSRs that hold something, other than those of PMP.
std::span<const NamedCsr> named_csrs();

}  // namespace weft::isa
