#include "sim/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "sim/error.hpp"
#include "sim/names.hpp"

namespace weft::sim {
namespace {

std::string_view last_part(std::string_view key) { return key.substr(key.rfind('.') + 1); }
/// With its final dot, or empty.
std::string_view section_of(std::string_view key) { return key.substr(0, key.rfind('.') + 1); }

/// What to say of a `key` that is none of `keys`. Only last parts are compared, or all the keys of
/// a section would seem alike.
std::string advice_on(std::string_view key, const std::vector<std::string>& keys) {
  const std::string section = folded(section_of(key));
  std::vector<std::string> names, neighbours, tops;
  for (const std::string& known : keys) {
    names.emplace_back(last_part(known));
    if (folded(section_of(known)) == section) neighbours.push_back(names.back());
    const std::string top = known.substr(0, known.find('.'));
    if (std::ranges::count(tops, top) == 0) tops.push_back(top);
  }
  const auto keys_named = [&](std::string_view name) {
    std::vector<std::string> found;
    std::ranges::copy_if(keys, std::back_inserter(found), [&](const std::string& known) {
      return folded(last_part(known)) == folded(name);
    });
    return found;
  };
  std::vector<std::string> meant = keys_named(last_part(key));
  if (meant.empty()) {
    if (const auto near = close_name(last_part(key), neighbours)) {
      meant = {std::string(section_of(key)) + neighbours[*near]};
    } else if (const auto elsewhere = close_name(last_part(key), names)) {
      meant = keys_named(names[*elsewhere]);
    }
  }
  // A slip in the section still tells which was meant.
  if (const auto whole = close_name(key, keys);
      !section.empty() && whole && std::ranges::count(meant, keys[*whole]) != 0)
    meant = {keys[*whole]};
  if (!meant.empty()) return fmt::format("did you mean '{}'?", fmt::join(meant, "' or '"));
  if (section.empty() || neighbours.empty())
    return fmt::format("the keys are {}", fmt::join(tops, ", "));
  return fmt::format("the keys of that section are {}", fmt::join(neighbours, ", "));
}

}  // namespace

void Parameters::add_quantity(std::string key, Unit unit, Range range, std::string help,
                              bool automatic, std::function<void(std::optional<std::uint64_t>)> set,
                              std::function<std::optional<std::uint64_t>()> get) {
  const std::string values =
      fmt::format("{} to {}{}", format_quantity(range.least, unit),
                  format_quantity(range.most, unit), automatic ? ", or auto" : "");
  auto parse = [=, set = std::move(set)](std::string_view text) {
    if (automatic && folded(text) == "auto") return set(std::nullopt);
    const std::uint64_t value = parse_quantity(text, unit);
    if (value < range.least || value > range.most) {
      throw InputError(
          fmt::format("'{}' is out of range ({}); the nearest valid value is {}", text, values,
                      format_quantity(std::clamp(value, range.least, range.most), unit)));
    }
    set(value);
  };
  auto show = [unit, get = std::move(get)] {
    const std::optional<std::uint64_t> value = get();
    return value ? format_quantity(*value, unit) : "auto";
  };
  all_.push_back({std::move(key), std::move(help), values, std::move(parse), std::move(show)});
}

void Parameters::add_choice(std::string key, std::vector<std::string> names, std::string help,
                            std::function<void(std::size_t)> set,
                            std::function<std::size_t()> get) {
  std::string values = fmt::format("{}", fmt::join(names, " | "));
  auto parse = [names, set = std::move(set)](std::string_view text) {
    set(find_name("value", text, names));
  };
  auto show = [names = std::move(names), get = std::move(get)] { return names.at(get()); };
  all_.push_back(
      {std::move(key), std::move(help), std::move(values), std::move(parse), std::move(show)});
}

void Parameters::choice(std::string key, std::string& field, const std::vector<std::string>& names,
                        std::string help) {
  add_choice(
      std::move(key), names, std::move(help),
      [&field, names](std::size_t index) { field = names[index]; },
      [&field, names] { return find_name("value", field, names); });
}

void Parameters::flag(std::string key, bool& field, std::string help) {
  auto parse = [&field](std::string_view text) {
    field = find_name("value", text, {"false", "true", "no", "yes", "off", "on"}) % 2 == 1;
  };
  all_.push_back({std::move(key), std::move(help), "false | true", parse,
                  [&field] { return fmt::to_string(field); }});
}

void Parameters::fraction(std::string key, double& field, std::string help) {
  auto parse = [&field](std::string_view text) {
    const double value = parse_fraction(text);
    if (value > 1) throw InputError(fmt::format("'{}' is out of range (0 to 1)", text));
    field = value;
  };
  all_.push_back({std::move(key), std::move(help), "0 to 1", parse,
                  [&field] { return fmt::to_string(field); }});
}

void Parameters::text(std::string key, std::string& field, std::string values, std::string help) {
  all_.push_back({std::move(key), std::move(help), std::move(values),
                  [&field](std::string_view text) { field = text; }, [&field] { return field; }});
}

void Parameters::list(std::string key, std::vector<std::string>& field, std::string values,
                      std::string help) {
  all_.push_back({std::move(key), std::move(help), std::move(values),
                  [&field](std::string_view text) { field.emplace_back(text); },
                  [&field] { return fmt::format("[{}]", fmt::join(field, ", ")); }, &field});
}

const Parameter& Parameters::find(std::string_view key) const {
  const std::string wanted = folded(key);
  std::vector<std::string> keys;
  for (const Parameter& parameter : all_) {
    if (folded(parameter.key) == wanted) return parameter;
    if (parameter.listed || wanted.starts_with(folded(section_of(parameter.key))))
      keys.push_back(parameter.key);
  }
  throw InputError(fmt::format("unknown key '{:.80}'; {}", key, advice_on(key, keys)));
}

}  // namespace weft::sim
