// Whether weft can run an executable that is sound in itself. Each of these gives the reason why
// not, to follow the executable's name, or nothing.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft::machine {

struct Code {
  std::uint64_t address;
  std::string_view bytes;
};

/// `attributes` is the section .riscv.attributes.
std::string find_missing_extension(std::string_view attributes, const std::vector<Code>& code);
/// `note` is the section WEFT_VERSION_SECTION, or empty.
std::string find_wrong_library(std::string_view note, std::string_view whole_file);

}  // namespace weft::machine
