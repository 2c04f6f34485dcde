#include "sim/host_memory.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

#include "sim/error.hpp"
#include "sim/names.hpp"
#include "sim/quantity.hpp"

namespace weft::sim {
namespace {

constexpr std::uint64_t kibibyte = 1024;
/// Version 1 of control groups writes a huge number where there is no limit.
constexpr std::uint64_t least_unlimited = std::uint64_t{1} << 60;

/// The number that a file holds. There is none in a missing file, or one that says "max".
std::optional<std::uint64_t> number_in(const std::filesystem::path& file) {
  std::uint64_t number = 0;
  return std::ifstream(file) >> number ? std::optional(number) : std::nullopt;
}

/// The sum of some fields, in a file whose lines are a name and a number.
std::optional<std::uint64_t> sum_in(const std::filesystem::path& file,
                                    std::initializer_list<std::string_view> fields) {
  std::optional<std::uint64_t> sum;
  std::ifstream lines(file);
  for (std::string name; lines >> name;) {
    if (std::uint64_t number = 0; std::ranges::count(fields, name) != 0 && lines >> number)
      sum = sum.value_or(0) + number;
    lines.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return sum;
}

std::uint64_t soft_limit(decltype(RLIMIT_AS) resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

}  // namespace

HostMemory::HostMemory(std::filesystem::path root) : root_(std::move(root)) {
  std::ifstream lines(root_ / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    const bool is_version_1 = std::ranges::count(split(controllers, ','), "memory") != 0;
    if (is_version_1 || controllers.empty()) add_groups(path, is_version_1);
  }
}

// The limits of all its ancestors hold too. A container sees only the part of the path above it.
void HostMemory::add_groups(const std::filesystem::path& path, bool is_version_1) {
  std::filesystem::path directory = root_ / "sys/fs/cgroup" / (is_version_1 ? "memory" : "");
  for (const std::filesystem::path& part : path) {
    directory /= part.relative_path();
    const auto limit =
        number_in(directory / (is_version_1 ? "memory.limit_in_bytes" : "memory.max"));
    if (limit && *limit < least_unlimited) groups_.push_back({directory, is_version_1, *limit});
  }
}

HostMemory::Room HostMemory::room() const {
  Room least{UINT64_MAX, UINT64_MAX, "the host"};
  const std::filesystem::path host = root_ / "proc/meminfo";
  if (const auto left = sum_in(host, {"MemAvailable:", "SwapFree:"})) {
    least.left = *left * kibibyte;
    least.limit = sum_in(host, {"MemTotal:", "SwapTotal:"}).value_or(0) * kibibyte;
  }
  const auto consider = [&least](std::uint64_t used, std::uint64_t limit,
                                 std::string_view limiter) {
    const std::uint64_t left = limit - std::min(used, limit);
    if (left < least.left) least = {left, limit, limiter};
  };
  for (const auto& [directory, is_version_1, limit] : groups_) {
    const std::uint64_t used =
        number_in(directory / (is_version_1 ? "memory.usage_in_bytes" : "memory.current"))
            .value_or(0);
    // The kernel drops cached files before it kills anything.
    const std::filesystem::path details = directory / "memory.stat";
    const auto cached = is_version_1 ? sum_in(details, {"total_active_file", "total_inactive_file"})
                                     : sum_in(details, {"active_file", "inactive_file"});
    consider(used - std::min(cached.value_or(0), used), limit, "the cgroup");
  }
  // Linux does not enforce this one, but it is how a user asks a program to stay small.
  if (const std::uint64_t limit = soft_limit(RLIMIT_RSS); limit != RLIM_INFINITY)
    consider(resident(), limit, "ulimit -m");
  return least;
}

std::uint64_t HostMemory::resident() const {
  return sum_in(root_ / "proc/self/status", {"VmRSS:", "VmSwap:"}).value_or(0) * kibibyte;
}

void require_host_memory(std::uint64_t bytes, std::string_view users) {
  const std::uint64_t available = std::min(soft_limit(RLIMIT_AS), HostMemory().room().left);
  if (bytes <= available) return;
  throw InputError(fmt::format("{} need at least {} of host memory, but weft can have {}", users,
                               format_rounded(bytes, Unit::bytes),
                               format_rounded(available, Unit::bytes)));
}

}  // namespace weft::sim
