#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "host/console.hpp"
#include "host/file_service.hpp"
#include "host/sandbox.hpp"

namespace weft::host {

/// The host's side of the world that programs see.
struct Surroundings {
  Terminal terminal;
  Path working_directory = ".";
  std::vector<Path> directories;  ///< Others that programs may use.
  /// Called before a program changes any file.
  std::function<void()> before_change = [] {};
};

/// All outside a machine that its programs can read or change: the console and the files.
class World {
 public:
  World(const Surroundings& surroundings, std::uint64_t seed)
      : console_(surroundings.terminal),
        sandbox_(surroundings.working_directory, surroundings.directories),
        files_(console_, sandbox_, seed, surroundings.before_change) {}
  virtual ~World() = default;

  /// As in FileService.
  virtual std::int64_t execute(const weft_service_call& call, std::span<const std::byte> input,
                               std::vector<std::byte>& output) {
    return files_.execute(call, input, output);
  }
  /// The node's program has ended.
  void close_all(std::uint32_t node) {
    console_.flush(node);
    files_.close_all(node);
  }
  /// The run has ended: writes out what is left of the nodes' output.
  virtual void finish() { console_.flush_all(); }

  const Sandbox& sandbox() const { return sandbox_; }

 private:
  Console console_;
  Sandbox sandbox_;
  FileService files_;
};

}  // namespace weft::host
