#pragma once

#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace weft::machine {

/// A YAML file of the user's. All errors are InputErrors that name the file and the line.
class YamlFile {
 public:
  /// `what` is the kind of file, for messages.
  YamlFile(const std::filesystem::path& path, std::string_view what);

  const YAML::Node& root() const { return root_; }
  std::string place(const YAML::Node& node) const;
  /// The value of a node that has to be a scalar.
  std::string text(const YAML::Node& node) const;

 private:
  std::string name_;
  YAML::Node root_;
  mutable std::size_t text_read_ = 0;
};

}  // namespace weft::machine
