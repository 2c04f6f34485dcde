// Plain records to and from the bytes of mail.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

namespace weft::sim {

template <class T>
requires std::is_trivially_copyable_v<T> std::span<const std::byte> bytes_of(const T& record) {
  return std::as_bytes(std::span(&record, 1));
}

inline void append(std::vector<std::byte>& buffer, std::span<const std::byte> bytes) {
  buffer.insert(buffer.end(), bytes.begin(), bytes.end());
}

/// Removes a record from the front of `bytes`.
template <class T>
requires std::is_trivially_copyable_v<T> T take(std::span<const std::byte>& bytes) {
  T record;
  std::memcpy(&record, bytes.data(), sizeof record);
  bytes = bytes.subspan(sizeof record);
  return record;
}

}  // namespace weft::sim
