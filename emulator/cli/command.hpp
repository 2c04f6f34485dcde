// A command declares its options and does its work. Only command_line.cpp knows the parsing
// library.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/cluster.hpp"
#include "sim/parameters.hpp"

namespace weft::machine {
struct Home;
}

namespace weft::cli {

struct Option {
  std::string names;        ///< "-n,--nodes"
  std::string placeholder;  ///< For its value, in the help. Empty if it takes none.
  std::string help;
  /// Called with the value each time the option is given. It may throw an InputError.
  std::function<void(const std::string&)> take;
  bool repeats = false;
};

Option flag(std::string names, bool& field, std::string help);
Option list_option(std::string names, std::string placeholder, std::vector<std::string>& field,
                   std::string help);

/// For a string, a path, or an optional one.
template <class Field>
Option text_option(std::string names, std::string placeholder, Field& field, std::string help) {
  return {std::move(names), std::move(placeholder), std::move(help),
          [&field](const std::string& value) { field = value; }};
}

std::uint64_t parse_in_range(const std::string& text, sim::Unit unit, sim::Range range);

/// For an unsigned number, or an optional one.
template <class Number, class Field>
Option quantity_option(std::string names, std::string placeholder, Field& field, sim::Unit unit,
                       sim::Range range, std::string help) {
  return {std::move(names), std::move(placeholder), std::move(help),
          [&field, unit, range](const std::string& value) {
            field = static_cast<Number>(parse_in_range(value, unit, range));
          }};
}

struct Syntax {
  std::string name, summary;
  /// What follows the options, for the help: "PROGRAM [ARG...]". Empty if nothing may.
  std::string operands;
  /// Whether all that follows the first operand is an operand too, whatever it looks like.
  bool ends_with_program = false;
  std::vector<Option> options;
  std::vector<std::string> examples;

  void add(std::vector<Option> more) { options.insert(options.end(), more.begin(), more.end()); }
};

class Command {
 public:
  virtual ~Command() = default;

  /// The options are bound to this object's fields.
  virtual Syntax syntax() = 0;
  /// Returns the exit status. Throws an InputError to refuse.
  virtual int run(const std::vector<std::string>& operands) = 0;

  /// Whether all the processes under mpirun share the work. If not, the first does it alone.
  virtual bool spreads() const { return false; }
  /// Before `run`.
  void settle(const machine::Home& home, sim::Cluster& cluster) {
    home_ = &home;
    cluster_ = &cluster;
  }

 protected:
  const machine::Home& home() const { return *home_; }
  sim::Cluster& cluster() const { return *cluster_; }

 private:
  const machine::Home* home_ = nullptr;
  sim::Cluster* cluster_ = nullptr;
};

}  // namespace weft::cli
