// The framing and the encodings of GDB's remote protocol.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft::host::gdb {

inline constexpr std::size_t longest_packet = 1 << 14;

/// Finds the packets in a stream of bytes.
class PacketReader {
 public:
  enum class Event { nothing, packet, damaged, resend, interrupt };

  Event take(char byte);
  /// After Event::packet.
  const std::string& packet() const { return packet_; }

 private:
  enum class Place { between, body, checksum };

  Place place_ = Place::between;
  std::string packet_, checksum_;
};

std::string frame(std::string_view packet);

std::string to_hex(std::string_view bytes);

/// Takes a packet apart from the front. All but `skip` throw a Refusal if it is malformed.
class Fields {
 public:
  explicit Fields(std::string_view text) : rest_(text) {}

  bool empty() const { return rest_.empty(); }
  /// Whether `prefix` came next.
  bool skip(std::string_view prefix);
  void expect(std::string_view prefix);
  std::uint64_t number();
  /// A number, and then `separator`.
  std::uint64_t number(std::string_view separator);
  /// What comes before `separator`, which is skipped too.
  std::string_view until(char separator);
  /// All that is left, decoded.
  std::string hex_bytes();

 private:
  std::string_view rest_;
};

}  // namespace weft::host::gdb
