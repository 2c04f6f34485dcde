// Runs weft's commands as a user would.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace weft::test {

/// A JSON document as its leaves, by JSON pointer: "/cpu/waiting_cycles".
class Leaves {
 public:
  explicit Leaves(const std::string& json);

  const std::string& text(const std::string& pointer) const { return leaves_.at(pointer); }
  std::uint64_t whole(const std::string& pointer) const { return std::stoull(text(pointer)); }
  double number(const std::string& pointer) const { return std::stod(text(pointer)); }
  bool has(const std::string& pointer) const { return leaves_.contains(pointer); }
  /// All that is not under a member called "host", a leaf a line.
  std::string without_host() const;

 private:
  std::map<std::string, std::string> leaves_;
};

struct Outcome {
  int status;
  std::string out, err;
};

/// A shell in a new, empty directory. weft's commands are on its PATH, and $BUILD and $SOURCE name
/// the build and source trees.
class Shell {
 public:
  Shell();
  ~Shell();
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;

  Outcome run(const std::string& command) const;
  /// The standard output of a command that must succeed. Otherwise it throws.
  std::string output(const std::string& command) const;
  /// The report of `weft run` with these arguments, whatever its status.
  Leaves report(const std::string& arguments) const;

  void write(const std::string& name, std::string_view content) const;
  std::string read(const std::string& name) const;
  bool exists(const std::string& name) const { return std::filesystem::exists(directory() / name); }
  std::filesystem::path directory() const { return top_ / "work"; }

 private:
  std::filesystem::path top_;
};

}  // namespace weft::test
