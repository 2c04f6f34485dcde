#pragma once

#include <array>
#include <string>

namespace weft::test {

inline const std::array<std::string, 3> interfaces{"blind-dma", "user-level", "coprocessor"};

inline std::string example(const std::string& name) { return " \"$BUILD\"/examples/" + name; }
inline std::string program(const std::string& name) { return " \"$BUILD\"/tests/machine/" + name; }
inline std::string on(const std::string& interface) { return " --set node.interface=" + interface; }

}  // namespace weft::test
