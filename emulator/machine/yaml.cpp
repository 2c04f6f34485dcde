#include "machine/yaml.hpp"

#include <fmt/format.h>

#include <vector>

#include "sim/error.hpp"
#include "sim/files.hpp"

namespace weft::machine {
namespace {

constexpr std::size_t most_bytes = 4 << 20;

}  // namespace

YamlFile::YamlFile(const std::filesystem::path& path, std::string_view what) : name_(path) {
  const std::string content = sim::read_file(path, what, most_bytes);
  try {
    std::vector<YAML::Node> documents = YAML::LoadAll(content);
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.size() > 1)
      throw sim::InputError(fmt::format(
          "{}: a {} holds one YAML document, but a second starts here", place(documents[1]), what));
    if (!documents.empty()) root_.reset(documents.front());
  } catch (const YAML::Exception& error) {
    const bool tabbed = content.find("\n\t") != std::string::npos;
    throw sim::InputError(fmt::format("{}:{}: this is not valid YAML: {}{}", name_,
                                      error.mark.line + 1, error.msg,
                                      tabbed ? "; indent with spaces, not tabs" : ""));
  }
}

std::string YamlFile::place(const YAML::Node& node) const {
  return fmt::format("{}:{}", name_, node.Mark().line + 1);
}

std::string YamlFile::text(const YAML::Node& node) const {
  if (!node.IsScalar())
    throw sim::InputError(fmt::format("{}: expected a single value here", place(node)));
  text_read_ += node.Scalar().size();
  if (text_read_ > 4 * most_bytes)
    throw sim::InputError(fmt::format("{}: the file's aliases expand to over 16 MiB", place(node)));
  return node.Scalar();
}

}  // namespace weft::machine
