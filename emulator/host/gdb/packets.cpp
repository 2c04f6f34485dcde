#include "host/gdb/packets.hpp"

#include <fmt/format.h>

#include <charconv>
#include <numeric>
#include <utility>

#include "host/gdb/target.hpp"

namespace weft::host::gdb {
namespace {

constexpr char control_c = 3;

std::uint8_t checksum_of(std::string_view bytes) {
  return static_cast<std::uint8_t>(std::accumulate(bytes.begin(), bytes.end(), 0));
}

std::optional<std::uint8_t> hex_byte(std::string_view digits) {
  std::uint8_t value = 0;
  const char* end = std::from_chars(digits.begin(), digits.end(), value, 16).ptr;
  return digits.size() == 2 && end == digits.end() ? std::optional(value) : std::nullopt;
}

[[noreturn]] void refuse_packet() { throw Refusal{"the debugger sent a malformed packet"}; }

}  // namespace

PacketReader::Event PacketReader::take(char byte) {
  if (byte == '$') {
    const bool cut_short = std::exchange(place_, Place::body) != Place::between;
    packet_.clear();
    checksum_.clear();
    return cut_short ? Event::damaged : Event::nothing;
  }
  if (place_ == Place::between)
    return byte == control_c ? Event::interrupt : byte == '-' ? Event::resend : Event::nothing;
  if (place_ == Place::body) {
    if (byte == '#') {
      place_ = Place::checksum;
    } else if (packet_.size() <= longest_packet) {
      packet_ += byte;
    }
    return Event::nothing;
  }
  checksum_ += byte;
  if (checksum_.size() < 2) return Event::nothing;
  place_ = Place::between;
  const bool whole =
      packet_.size() <= longest_packet && hex_byte(checksum_) == checksum_of(packet_);
  return whole ? Event::packet : Event::damaged;
}

std::string frame(std::string_view packet) {
  std::string body;
  for (const char byte : packet) {
    const bool special = byte == '$' || byte == '#' || byte == '}' || byte == '*';
    if (special) body += '}';
    body += special ? static_cast<char>(byte ^ 0x20) : byte;
  }
  return fmt::format("${}#{:02x}", body, checksum_of(body));
}

std::string to_hex(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<std::uint8_t>(byte));
  return text;
}

bool Fields::skip(std::string_view prefix) {
  if (!rest_.starts_with(prefix)) return false;
  rest_.remove_prefix(prefix.size());
  return true;
}

void Fields::expect(std::string_view prefix) {
  if (!skip(prefix)) refuse_packet();
}

std::uint64_t Fields::number() {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value, 16);
  if (error != std::errc{}) refuse_packet();
  rest_ = {end, rest_.end()};
  return value;
}

std::uint64_t Fields::number(std::string_view separator) {
  const std::uint64_t value = number();
  expect(separator);
  return value;
}

std::string_view Fields::until(char separator) {
  const std::string_view field = rest_.substr(0, rest_.find(separator));
  rest_.remove_prefix(field.size());
  expect({&separator, 1});
  return field;
}

std::string Fields::hex_bytes() {
  std::string bytes;
  for (; !empty(); rest_.remove_prefix(2)) {
    const std::optional<std::uint8_t> byte = hex_byte(rest_.substr(0, 2));
    if (!byte) refuse_packet();
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

}  // namespace weft::host::gdb
