#pragma once

#include <cerrno>
#include <string>

namespace weft::host {

/// Fails a guest's call. The host is Linux too, so the numbers are the guest's own.
struct CallError {
  int number;
  std::string refused_path = {};  ///< If the reason is that this lies outside the sandbox.
};

/// Passes on the result of a host system call, or its error.
template <class Result>
Result checked(Result result) {
  if (result < 0) throw CallError{errno};
  return result;
}

}  // namespace weft::host
