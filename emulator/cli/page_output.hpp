#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "report/page.hpp"

namespace weft::cli {

/// The --html option of a command.
class PageOutput {
 public:
  Option option();
  bool wanted() const { return path_.has_value(); }

  /// Call it before the work starts. It does nothing unless a page is wanted. `in_use` is as for an
  /// OutputFile.
  void open(const machine::Home& home, std::vector<Path>& in_use);
  void write(const report::Page& page);

 private:
  std::optional<Path> path_;
  std::optional<OutputFile> file_;
  std::string frame_;
};

}  // namespace weft::cli
