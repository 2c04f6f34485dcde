#include "report/machine_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "report/json.hpp"

namespace weft::report {
namespace {

/// A JSON string is also a YAML string.
std::string scalar(const std::string& text) {
  const bool plain = !text.empty() && std::isalnum(static_cast<unsigned char>(text.front())) != 0 &&
                     !text.ends_with(':') && text.find_first_of("#\n\r\t") == std::string::npos &&
                     text.find(": ") == std::string::npos;
  return plain ? text : Json(text).compact();
}

std::string entry_text(const sim::Parameter& parameter, const std::string& indent,
                       const std::string& name) {
  const bool is_list = parameter.list != nullptr;
  const std::string value = !is_list                  ? scalar(parameter.show())
                            : parameter.list->empty() ? "[]"
                                                      : "";
  std::string text =
      fmt::format("{:<33} # {}\n", fmt::format("{}{}: {}", indent, name, value), parameter.help);
  for (const std::string& item : is_list ? *parameter.list : std::vector<std::string>{})
    text += fmt::format("{}  - {}\n", indent, scalar(item));
  return text;
}

/// The keys that start with `prefix`, with each subsection where its first key was declared.
std::string section_text(const sim::Parameters& parameters, const std::string& prefix,
                         const std::string& indent) {
  std::string text;
  std::vector<std::string> sections;
  for (const sim::Parameter& parameter : parameters.all()) {
    if (!parameter.listed || !parameter.key.starts_with(prefix)) continue;
    const std::size_t dot = parameter.key.find('.', prefix.size());
    const std::string name = parameter.key.substr(prefix.size(), dot - prefix.size());
    if (dot == std::string::npos) {
      text += entry_text(parameter, indent, name);
    } else if (std::ranges::find(sections, name) == sections.end()) {
      sections.push_back(name);
      text += fmt::format("{}{}:\n{}", indent, name,
                          section_text(parameters, prefix + name + ".", indent + "  "));
    }
  }
  return text;
}

}  // namespace

std::string machine_file_text(const sim::Parameters& parameters) {
  return section_text(parameters, "", "");
}

std::string key_reference(const sim::Parameters& parameters) {
  std::string text = "| Key | Default | Values | Meaning |\n|---|---|---|---|\n";
  for (const sim::Parameter& parameter : parameters.all()) {
    if (!parameter.listed) continue;
    std::string values = parameter.values;
    for (std::size_t bar = 0; (bar = values.find(" |")) != std::string::npos;)
      values.replace(bar, 2, ",");
    text += fmt::format("| `{}` | {} | {} | {} |\n", parameter.key, parameter.show(), values,
                        parameter.help);
  }
  return text;
}

}  // namespace weft::report
