// The XML documents that GDB asks for.
#pragma once

#include <span>
#include <string>

#include "host/gdb/target.hpp"

namespace weft::host::gdb {

std::string describe_registers();
std::string describe_threads(std::span<const Thread> threads);
/// GDB loads the symbols of these files as if they were shared libraries.
std::string describe_libraries(std::span<const std::string> paths);

}  // namespace weft::host::gdb
