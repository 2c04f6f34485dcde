#include "sim/quantity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <span>
#include <vector>

#include "sim/error.hpp"
#include "sim/names.hpp"

namespace weft::sim {
namespace {

constexpr std::uint64_t kilo = 1'000, mega = kilo * kilo, giga = mega * kilo, tera = giga * kilo;

struct Suffix {
  std::string_view name;
  std::uint64_t scale;
};

struct Notation {
  std::vector<Suffix> written;   ///< Ascending.
  std::vector<Suffix> accepted;  ///< Other spellings, folded.
  std::string_view example;
};

Notation notation_of(Unit unit) {
  switch (unit) {
    case Unit::count:
      return {{{"", 1}}, {}, "8"};
    case Unit::cycles:
      return {{{"", 1}}, {{"cycle", 1}, {"cycles", 1}}, "8"};
    case Unit::bytes:
      return {{{"B", 1},
               {"KiB", 1ULL << 10},
               {"MiB", 1ULL << 20},
               {"GiB", 1ULL << 30},
               {"TiB", 1ULL << 40}},
              {{"", 1},
               {"byte", 1},
               {"bytes", 1},
               {"kb", kilo},
               {"mb", mega},
               {"gb", giga},
               {"k", 1ULL << 10},
               {"m", 1ULL << 20},
               {"g", 1ULL << 30}},
              "64 MiB"};
    case Unit::hertz:
      return {{{"Hz", 1}, {"kHz", kilo}, {"MHz", mega}, {"GHz", giga}}, {}, "20 MHz"};
    case Unit::bytes_per_second:
      return {{{"B/s", 1}, {"kB/s", kilo}, {"MB/s", mega}, {"GB/s", giga}},
              {{"kib/s", 1ULL << 10},
               {"mib/s", 1ULL << 20},
               {"gib/s", 1ULL << 30},
               {"kbit/s", kilo / 8},
               {"mbit/s", mega / 8},
               {"gbit/s", giga / 8},
               {"kbps", kilo / 8},
               {"mbps", mega / 8},
               {"gbps", giga / 8}},
              "400 MB/s"};
    case Unit::picoseconds:
      return {{{"ps", 1}, {"ns", kilo}, {"us", mega}, {"ms", giga}, {"s", tera}},
              {{"\u00b5s", mega},
               {"\u03bcs", mega},
               {"usec", mega},
               {"msec", giga},
               {"sec", tera},
               {"second", tera},
               {"seconds", tera},
               {"min", 60 * tera},
               {"h", 3600 * tera}},
              "2 ms"};
  }
  return {};
}

struct Number {
  long double value;  // Holds any 64-bit count exactly.
  std::string suffix;
};

Number split_number(std::string_view text, std::string_view example) {
  // For a long double, GCC 12's from_chars may read on to the next null byte.
  const std::string terminated(text.substr(std::min(text.find_first_not_of(" \t+"), text.size())));
  std::string_view rest = terminated;
  long double value = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
  if (error == std::errc::result_out_of_range) {
    throw InputError(fmt::format("'{}' is out of range", text));
  }
  if (error != std::errc{} || !std::isfinite(value)) {
    throw InputError(fmt::format("'{}' is not a number; write a value such as {}", text, example));
  }
  if (value < 0) throw InputError(fmt::format("'{}' must not be negative", text));
  rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
  if (std::ranges::any_of(rest, [](unsigned char letter) { return std::isdigit(letter); })) {
    throw InputError(fmt::format(
        "'{}' is ambiguous; write one decimal number, with a point and no separators, such as {}",
        text, example));
  }
  return {value, folded(rest)};
}

std::string with_suffix(const std::string& number, const Suffix& suffix) {
  return suffix.name.empty() ? number : fmt::format("{} {}", number, suffix.name);
}

}  // namespace

std::uint64_t parse_quantity(std::string_view text, Unit unit) {
  Notation notation = notation_of(unit);
  const Number number = split_number(text, notation.example);
  if (number.value == 0 && number.suffix.empty()) return 0;

  std::vector<Suffix>& all = notation.accepted;
  all.insert(all.end(), notation.written.begin(), notation.written.end());
  const auto suffix =
      std::ranges::find(all, number.suffix, [](const Suffix& s) { return folded(s.name); });
  if (suffix == all.end()) {
    throw InputError(fmt::format("'{}' {}; write a value such as {}", text,
                                 number.suffix.empty() ? "needs a unit" : "has the wrong unit",
                                 notation.example));
  }
  const long double exact = number.value * static_cast<long double>(suffix->scale);
  if (exact >= 0x1p64L) throw InputError(fmt::format("'{}' is too large", text));
  if (suffix->scale == 1 && exact != std::floor(exact)) {
    throw InputError(fmt::format("'{}' is not a whole number", text));
  }
  return static_cast<std::uint64_t>(std::round(exact));
}

double parse_fraction(std::string_view text) {
  const Number number = split_number(text, "0.02");
  if (number.suffix == "%") return static_cast<double>(number.value / 100);
  if (number.suffix.empty()) return static_cast<double>(number.value);
  throw InputError(fmt::format("'{}' is not a fraction; write a value such as 0.02 or 2%", text));
}

std::string format_quantity(std::uint64_t value, Unit unit) {
  const std::vector<Suffix> suffixes = notation_of(unit).written;
  Suffix best = suffixes.front();
  for (const Suffix& suffix : suffixes) {
    if (value != 0 && value % suffix.scale == 0) best = suffix;
  }
  return with_suffix(std::to_string(value / best.scale), best);
}

std::string format_rounded(std::uint64_t value, Unit unit) {
  const std::vector<Suffix> suffixes = notation_of(unit).written;
  Suffix best = suffixes.front();
  for (const Suffix& suffix : suffixes) {
    if (value >= suffix.scale) best = suffix;
  }
  if (best.scale == 1) return with_suffix(std::to_string(value), best);
  return with_suffix(
      fmt::format("{:.4g}", static_cast<double>(value) / static_cast<double>(best.scale)), best);
}

}  // namespace weft::sim
