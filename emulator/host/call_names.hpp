#pragma once

#include <cstdint>
#include <string>

namespace weft::host {

/// The name of a system call of riscv64 Linux, or "number N".
std::string name_of_call(std::uint64_t number);

}  // namespace weft::host
