#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace weft::sim {

/// Input that weft refuses. The message is for the user: it names the cause and the place.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A machine-file value that cannot be used. The loader adds the place where `key` was set.
class SettingError : public InputError {
 public:
  SettingError(std::string key, const std::string& message)
      : InputError(message), key_(std::move(key)) {}

  const std::string& key() const { return key_; }

 private:
  std::string key_;
};

/// A size, such as "64 Mb", that may be in bits or in bytes.
class AmbiguousSize : public InputError {
 public:
  AmbiguousSize(std::string in_bytes, const std::string& message)
      : InputError(message), in_bytes_(std::move(in_bytes)) {}

  const std::string& in_bytes() const { return in_bytes_; }

 private:
  std::string in_bytes_;
};

}  // namespace weft::sim
