// Numbers with units, as text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace weft::sim {

/// What a whole number measures.
enum class Unit { count, cycles, bytes, hertz, bytes_per_second, picoseconds };

/// Reads "20 MHz", "64mib" or "1.5e3 us". Throws an InputError that says what is wrong.
std::uint64_t parse_quantity(std::string_view text, Unit unit);

/// Reads "0.02" or "2%".
double parse_fraction(std::string_view text);

/// The exact value, in a form that parse_quantity reads back.
std::string format_quantity(std::uint64_t value, Unit unit);

/// The value to four digits, for people.
std::string format_rounded(std::uint64_t value, Unit unit);

}  // namespace weft::sim
