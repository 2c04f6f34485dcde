#include "host/link_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <sstream>

#include "sim/error.hpp"
#include "sim/files.hpp"

namespace weft::host {
namespace {

constexpr std::string_view heading_word = "weft-host-link", byte_order_mark = "\xef\xbb\xbf";
constexpr std::size_t most_record_bytes = std::size_t{2} << 30;

template <class Number>
bool parse_whole(std::string_view text, Number& number, int base) {
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number, base);
  return result.ec == std::errc{} && result.ptr == end;
}

std::vector<std::byte> parse_bytes(std::string_view hex) {
  if (hex.size() > 2 * longest_link_message)
    throw sim::InputError(fmt::format("a message has at most {} bytes", longest_link_message));
  std::vector<std::byte> bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2) {
    std::uint8_t byte = 0;
    if (at + 1 == hex.size() || !parse_whole(hex.substr(at, 2), byte, 16))
      throw sim::InputError("the message is not made of pairs of hexadecimal digits");
    bytes.push_back(std::byte{byte});
  }
  return bytes;
}

void add_line(LinkRecord& record, std::string line) {
  std::ranges::transform(line, line.begin(), [](unsigned char letter) {
    return static_cast<char>(std::tolower(letter));
  });
  std::istringstream words(line);
  std::string first, second, hex;
  if (!(words >> first)) return;
  words >> second;
  for (std::string part; words >> part;) hex += part;

  if (record.place.empty()) {
    if (first != heading_word || second.empty() || !hex.empty())
      throw sim::InputError(fmt::format("a record starts with '{} NODE.LINK'", heading_word));
    record.place = second;
    return;
  }
  sim::Time time = 0;
  if (!parse_whole(first, time, 10) || time > sim::end_of_time ||
      (second != "request" && second != "reply"))
    throw sim::InputError("write the time in picoseconds, 'request' or 'reply', and the message");
  if (!record.arrivals.empty() && time < record.arrivals.back().time)
    throw sim::InputError("the time is before that of the line above");
  record.arrivals.push_back({time, {second == "reply", parse_bytes(hex)}});
}

}  // namespace

std::string record_heading(std::string_view place) {
  return fmt::format("{} {}\n", heading_word, place);
}

std::string record_line(sim::Time time, const LinkMessage& message) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(message.bytes.data());
  return fmt::format("{} {} {:02x}\n", time, message.is_reply ? "reply" : "request",
                     fmt::join(bytes, bytes + message.bytes.size(), ""));
}

LinkRecord read_link_record(const std::filesystem::path& path) {
  std::string text = sim::read_file(path, "host-link record", most_record_bytes);
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  std::istringstream lines(std::move(text));
  LinkRecord record;
  std::size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    try {
      add_line(record, std::move(line));
    } catch (const sim::InputError& error) {
      throw sim::InputError(fmt::format("{}:{}: {}", path.string(), number, error.what()));
    }
  }
  if (record.place.empty())
    throw sim::InputError(fmt::format("the host-link record {} is empty", path.string()));
  return record;
}

}  // namespace weft::host
