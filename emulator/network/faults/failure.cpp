#include "network/faults/failure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "network/topology/spec.hpp"
#include "sim/error.hpp"
#include "sim/names.hpp"
#include "sim/quantity.hpp"

namespace weft::network {
namespace {

sim::InputError malformed() {
  return sim::InputError(
      "write 'link ROUTER.PORT', 'link ROUTER-ROUTER', 'router N', 'node N' or 'rail N', then any "
      "of 'on rail N', 'at TIME' and 'until TIME', in that order");
}

/// Removes `word` and all that follows it from `text`, and returns what followed.
std::optional<std::string> cut(std::string& text, std::string_view word) {
  const std::size_t place = text.find(word);
  if (place == std::string::npos) return {};
  std::string rest = text.substr(place + word.size());
  text.erase(place);
  return rest;
}

std::uint32_t number_in(std::string_view text) {
  const std::optional<std::uint32_t> number = parse_number(text);
  if (!number) throw malformed();
  return *number;
}

}  // namespace

Failure Failure::parse(std::string_view text) {
  std::string rest;
  for (const char byte : text) {
    const auto letter = static_cast<unsigned char>(byte);
    if (std::isspace(letter) == 0) rest += static_cast<char>(std::tolower(letter));
  }
  Failure failure;
  if (const auto time = cut(rest, "until"))
    failure.until = sim::parse_quantity(*time, sim::Unit::picoseconds);
  if (const auto time = cut(rest, "at"); time && time != "0")
    failure.at = sim::parse_quantity(*time, sim::Unit::picoseconds);
  if (failure.until <= failure.at) throw sim::InputError("it must come back after it has failed");
  if (failure.at > sim::end_of_time) throw sim::InputError("no run lasts that long");
  if (failure.until > sim::end_of_time) failure.until = sim::never;
  const std::optional<std::string> rail = cut(rest, "onrail");

  const std::size_t digits = rest.find_first_of("0123456789");
  if (digits == std::string::npos || digits == 0) throw malformed();
  const std::vector<std::string> parts{"link", "router", "node", "rail"};
  const std::size_t part = sim::find_name("part", rest.substr(0, digits), parts);
  failure.part = static_cast<Part>(part);
  rest.erase(0, digits);
  failure.name = parts[part] + ' ' + rest;
  if (failure.part == Part::link) {
    if (const auto port = cut(rest, ".")) {
      failure.port = number_in(*port);
    } else {
      failure.far_router = number_in(cut(rest, "-").value_or(""));
    }
  }
  failure.number = number_in(rest);
  if (failure.part == Part::rail) failure.rail = failure.number;
  if (!rail) return failure;
  if (failure.part == Part::node || failure.part == Part::rail)
    throw sim::InputError("only links and routers are on a rail");
  failure.rail = number_in(*rail);
  failure.name += " on rail " + *rail;
  return failure;
}

std::string Failure::describe() const {
  return fmt::format("{} failed at {}", name, sim::format_rounded(at, sim::Unit::picoseconds));
}

}  // namespace weft::network
