#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace weft::host {

using Path = std::filesystem::path;

/// The part of the host's file system that guests may touch: the working directory, which they know
/// as /cwd, and any other directories that the user names. Guests cannot make links.
class Sandbox {
 public:
  /// Throws an InputError if one is not a directory.
  Sandbox(const Path& working_directory, const std::vector<Path>& others);

  const Path& working_directory() const { return roots_.front(); }

  /// What a guest's `path`, taken from `base`, refers to, with every link followed. Throws a
  /// CallError if that is outside.
  Path find_file(const Path& base, std::string_view path);
  /// The same for the name itself, to remove or rename it: a last link is not followed.
  Path find_name(const Path& base, std::string_view path);

  std::string guest_path(const Path& path) const;

  /// The first path that was refused, if any.
  const std::string& first_refusal() const { return first_refusal_; }

 private:
  Path host_path(const Path& base, std::string_view path) const;
  Path resolve_parents(const Path& path, std::string_view asked);
  void require_inside(const Path& path, std::string_view asked);

  std::vector<Path> roots_;
  std::string first_refusal_;
};

}  // namespace weft::host
