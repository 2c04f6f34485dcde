#pragma once

#include <string>
#include <vector>

#include "machine/description.hpp"

namespace weft::machine {

struct MachineFile {
  std::vector<Setting> settings;  ///< Those of the files that it extends come first.
  std::vector<Path> paths;
};

/// Reads a preset or a YAML file. Throws an InputError that names the file and the line.
MachineFile read_machine_file(const std::string& name, const Home& home);

/// A setting of the command line as those that it stands for. Its value may be a YAML list or map,
/// just as in a file. Throws an InputError.
std::vector<Setting> expand_setting(const Setting& setting, const Home& home);

std::vector<std::string> preset_names(const Home& home);

}  // namespace weft::machine
