// Lines of "alloc NAME DIMENSION" and "free NAME".
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace weft::allocation {

struct Script {
  struct Step {
    std::uint32_t request;              ///< Counts the alloc lines.
    std::optional<unsigned> dimension;  ///< None for a release.
  };

  std::vector<Step> steps;
  std::vector<std::string> names;  ///< Of the requests.
};

/// For a machine of `dimension`. Throws an InputError that names the line.
Script read_script(const std::filesystem::path& path, unsigned dimension);

}  // namespace weft::allocation
