#pragma once

#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace weft::machine {

/// A YAML file of the user's. All errors are InputErrors that name the file and the line.
class YamlFile {
 public:
  /// `what` is the kind of file, for messages.
  YamlFile(const std::filesystem::path& path, std::string_view what);
  /// The value of a command-line `option`, which is its only place.
  static YamlFile of_option(const std::string& option, const std::string& text);

  const YAML::Node& root() const { return root_; }
  std::string place(const YAML::Node& node) const;
  /// The value of a node that has to be a scalar.
  std::string text(const YAML::Node& node) const;

 private:
  explicit YamlFile(std::string option) : name_(std::move(option)), has_lines_(false) {}

  void load(const std::string& content, std::string_view what);
  std::string place(const YAML::Mark& mark) const;

  std::string name_;
  bool has_lines_ = true;
  YAML::Node root_;
  mutable std::size_t text_read_ = 0;
};

}  // namespace weft::machine
