#include "host/sandbox.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/call_error.hpp"
#include "sim/error.hpp"

namespace weft::host {
namespace {

namespace fs = std::filesystem;

// The real name would make a program's instruction count depend on where it is run.
constexpr std::string_view guest_root = "/cwd";
constexpr int most_links = 40;

bool is_within(const Path& root, const Path& path) {
  return std::mismatch(root.begin(), root.end(), path.begin(), path.end()).first == root.end();
}

Path checked_root(const Path& directory) {
  std::error_code error;
  Path root = fs::canonical(directory, error);
  if (error || !fs::is_directory(root)) {
    throw sim::InputError(fmt::format("--dir {}: {}", directory.string(),
                                      error ? error.message() : "Not a directory"));
  }
  return root;
}

}  // namespace

Sandbox::Sandbox(const Path& working_directory, const std::vector<Path>& others)
    : roots_{checked_root(working_directory)} {
  for (const Path& directory : others) roots_.push_back(checked_root(directory));
}

Path Sandbox::find_file(const Path& base, std::string_view path) {
  Path found = resolve_parents(host_path(base, path), path);
  std::error_code error;
  for (int links = 0; fs::is_symlink(found, error); ++links) {
    if (links == most_links) throw CallError{ELOOP};
    found = resolve_parents(found.parent_path() / fs::read_symlink(found, error), path);
  }
  require_inside(found, path);
  return found;
}

Path Sandbox::find_name(const Path& base, std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  Path found = resolve_parents(host_path(base, path), path);
  require_inside(found.parent_path(), path);
  return found;
}

std::string Sandbox::guest_path(const Path& path) const {
  if (path == working_directory()) return std::string(guest_root);
  if (!is_within(working_directory(), path)) return path;
  return Path(guest_root) / path.lexically_relative(working_directory());
}

Path Sandbox::host_path(const Path& base, std::string_view path) const {
  if (path.empty() || path.find('\0') != std::string_view::npos) throw CallError{ENOENT};
  if (!path.starts_with(guest_root)) return base / path;
  const std::string_view rest = path.substr(guest_root.size());
  return rest.empty() || rest.starts_with('/') ? Path(working_directory()).concat(rest)
                                               : Path(path);
}

Path Sandbox::resolve_parents(const Path& path, std::string_view asked) {
  const Path name = path.filename();
  const bool is_directory_name = name.empty() || name == "." || name == "..";
  std::error_code error, ignored;
  const Path directory = fs::canonical(is_directory_name ? path : path.parent_path(), error);
  if (!error) return is_directory_name ? directory : directory / name;
  // What is missing outside is no business of the guest's.
  require_inside(fs::weakly_canonical(path, ignored), asked);
  throw CallError{error.value()};
}

void Sandbox::require_inside(const Path& path, std::string_view asked) {
  if (std::ranges::any_of(roots_, [&](const Path& root) { return is_within(root, path); })) return;
  // The C library looks in these of its own accord, and does without.
  const bool is_routine = asked.starts_with("/sys/") || asked.starts_with("/proc/");
  if (first_refusal_.empty() && !is_routine) first_refusal_ = asked;
  throw CallError{EACCES};
}

}  // namespace weft::host
