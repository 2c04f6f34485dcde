#include "cli/command.hpp"

namespace weft::cli {

Option flag(std::string names, bool& field, std::string help) {
  return {std::move(names), "", std::move(help),
          [&field](const std::string& /*value*/) { field = true; }};
}

Option list_option(std::string names, std::string placeholder, std::vector<std::string>& field,
                   std::string help) {
  return {std::move(names), std::move(placeholder), std::move(help),
          [&field](const std::string& value) { field.push_back(value); }, true};
}

std::uint64_t parse_in_range(const std::string& text, sim::Unit unit, sim::Range range) {
  std::uint64_t value = 0;
  sim::Parameters parameters;
  parameters.quantity("", value, unit, range, "");
  parameters.all().front().parse(text);
  return value;
}

}  // namespace weft::cli
