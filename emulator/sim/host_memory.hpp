// How much of the host's memory is left for this process.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

namespace weft::sim {

class HostMemory {
 public:
  /// Under the limit that is nearest to being reached.
  struct Room {
    std::uint64_t left, limit;
    std::string_view limiter;  ///< For people: "the host", "the cgroup" or "ulimit -m".
  };

  /// Finds the control groups that limit this process. `root` holds proc and sys.
  explicit HostMemory(std::filesystem::path root = "/");

  Room room() const;
  /// What this process holds.
  std::uint64_t resident() const;

 private:
  struct Group {
    std::filesystem::path directory;
    bool is_version_1;
    std::uint64_t limit;
  };

  void add_groups(const std::filesystem::path& path, bool is_version_1);

  std::filesystem::path root_;
  std::vector<Group> groups_;
};

/// Throws an InputError if the host has less than `bytes`, which `users` need from the start.
void require_host_memory(std::uint64_t bytes, std::string_view users);

}  // namespace weft::sim
