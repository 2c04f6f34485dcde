#pragma once

#include <stdexcept>

namespace weft::node {

/// A register access that the hardware refuses. The hart gets an access fault, and the message
/// explains it if the fault ends the run.
class Misuse : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline Misuse no_such_register() {
  return Misuse("this node has no such device register to be read or written so");
}

}  // namespace weft::node
