// Components declare their machine-file keys here. A declaration binds a key to a field, whose
// initial value is the default. Parsing, validation, --set, `weft config` and the reference page
// all come from it.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/quantity.hpp"

namespace weft::sim {

struct Range {
  std::uint64_t least, most;
};

struct Parameter {
  std::string key;     ///< Dotted: "network.buffer_flits".
  std::string help;    ///< One line.
  std::string values;  ///< The valid values, for people.
  /// Reads a value, or adds an entry to a list. Throws InputError.
  std::function<void(std::string_view)> parse;
  std::function<std::string()> show;
  std::vector<std::string>* list = nullptr;  ///< The field, if the value is a list.
  bool listed = true;                        ///< If not, it can be set but is not printed.
};

class Parameters {
 public:
  template <std::unsigned_integral T>
  void quantity(std::string key, T& field, Unit unit, Range range, std::string help) {
    add_quantity(
        std::move(key), unit, range, std::move(help), false,
        [&field](std::optional<std::uint64_t> value) { field = static_cast<T>(*value); },
        [&field] { return std::optional<std::uint64_t>(field); });
  }

  /// A quantity that may be "auto": left for the component to derive from other keys.
  template <std::unsigned_integral T>
  void quantity(std::string key, std::optional<T>& field, Unit unit, Range range,
                std::string help) {
    add_quantity(
        std::move(key), unit, range, std::move(help), true,
        [&field](std::optional<std::uint64_t> value) { field = std::optional<T>(value); },
        [&field] { return std::optional<std::uint64_t>(field); });
  }

  /// One of `names`, which are in the order of the enumerators.
  template <class Enum>
  requires std::is_enum_v<Enum>
  void choice(std::string key, Enum& field, std::vector<std::string> names, std::string help) {
    add_choice(
        std::move(key), std::move(names), std::move(help),
        [&field](std::size_t index) { field = static_cast<Enum>(index); },
        [&field] { return static_cast<std::size_t>(field); });
  }

  /// One of `names`, stored as it is spelled there.
  void choice(std::string key, std::string& field, const std::vector<std::string>& names,
              std::string help);
  void flag(std::string key, bool& field, std::string help);
  /// A number from 0 to 1.
  void fraction(std::string key, double& field, std::string help);
  /// Text whose form, described by `values`, the component checks itself.
  void text(std::string key, std::string& field, std::string values, std::string help);
  /// A list of such texts.
  void list(std::string key, std::vector<std::string>& field, std::string values, std::string help);

  void add(Parameter parameter) { all_.push_back(std::move(parameter)); }
  const std::vector<Parameter>& all() const { return all_; }

  /// Throws an InputError that suggests the nearest key.
  const Parameter& find(std::string_view key) const;

 private:
  void add_quantity(std::string key, Unit unit, Range range, std::string help, bool automatic,
                    std::function<void(std::optional<std::uint64_t>)> set,
                    std::function<std::optional<std::uint64_t>()> get);
  void add_choice(std::string key, std::vector<std::string> names, std::string help,
                  std::function<void(std::size_t)> set, std::function<std::size_t()> get);

  std::vector<Parameter> all_;
};

}  // namespace weft::sim
