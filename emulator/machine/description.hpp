// A machine as its user has described it: every key of the machine file, and where it was set.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "network/config.hpp"
#include "network/fabric.hpp"
#include "node/config.hpp"
#include "sim/error.hpp"
#include "sim/parameters.hpp"

namespace weft::machine {

using Path = std::filesystem::path;

/// Where weft's presets, kernel and firmware are: lib/weft of an installation.
struct Home {
  Path directory;

  Path presets() const { return directory / "presets"; }
  Path kernel() const { return directory / "kernel.elf"; }
  Path firmware() const { return directory / "firmware.elf"; }
};

/// A key with its value or values, from a file or the command line.
struct Setting {
  std::string key;
  std::vector<std::string> values;
  bool is_list = false;
  std::string place;  ///< "big.yaml:12" or "--set".
  bool from_preset = false;
};

class Description {
 public:
  network::Config network;
  node::Config node;
  std::uint64_t seed = 1;
  std::vector<Path> files;  ///< That it was read from.

  /// Every key, bound to this object's fields.
  sim::Parameters parameters();

  /// These throw an InputError that names the place.
  void apply(const std::vector<Setting>& settings);
  void resize(std::string_view nodes);
  /// Checks the network, and fills in every key that was left "auto". Programs need 2 lanes.
  std::shared_ptr<const network::Fabric> resolve(unsigned lanes);

  /// The error, with the place where its key was set.
  sim::InputError locate(const sim::SettingError& error) const;

 private:
  struct Origin {
    std::string place;
    bool from_preset;
  };

  void release_dependents(const sim::Parameters& parameters, const std::string& key);

  std::string transport_ = "none";
  double loss_ = 0;
  std::map<std::string, Origin> origins_;
};

/// The MACHINE part of a command line.
struct MachineChoice {
  std::string base = "default";  ///< A preset or a file.
  std::optional<std::string> topology, nodes;
  std::vector<Setting> settings;
};

/// Reads "KEY=VALUE". A list's entries are separated by commas.
Setting parse_setting(std::string_view text, const std::string& place);

Description describe(const MachineChoice& choice, const Home& home);

}  // namespace weft::machine
