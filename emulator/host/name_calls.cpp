// Calls that open files, and that make, read and remove names.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <string>
#include <utility>

#include "host/file_calls.hpp"

namespace weft::host {
namespace {

constexpr std::uint32_t usual_umask = 022;

std::optional<struct stat> status_if_any(const Path& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return {};
  return status;
}

Place name_to_change(const FileCall& call, int descriptor, std::string_view path) {
  Place place = call.sandbox.find_name(call.base(descriptor, path), path);
  call.before_change();
  return place;
}

std::uint32_t masked(const FileCall& call, std::int64_t permissions) {
  return static_cast<std::uint32_t>(permissions) & ALLPERMS &
         ~call.process.umask.value_or(usual_umask);
}

/// The host's own umask holds for a program that has set none.
std::uint32_t host_permissions(const FileCall& call, std::int64_t permissions) {
  return call.process.umask ? masked(call, permissions)
                            : static_cast<std::uint32_t>(permissions) & ALLPERMS;
}

std::shared_ptr<OpenFile> open_special(const FileCall& call, Device device, int flags) {
  constexpr int must_be_new = open_flag::create | open_flag::exclusive;
  if ((flags & must_be_new) == must_be_new) throw CallError{EEXIST};
  if ((flags & open_flag::directory) != 0) throw CallError{ENOTDIR};
  if (device == Device::input) return call.process.slot(STDIN_FILENO).file;
  if (device == Device::output) return call.process.slot(STDOUT_FILENO).file;
  if (device == Device::error) return call.process.slot(STDERR_FILENO).file;
  return open_device(device, flags, {call.seed, "random file", call.disk.next_serial_number()});
}

std::shared_ptr<OpenFile> open_path(const FileCall& call) {
  using namespace open_flag;
  const std::string_view path = call.text(0);
  int flags = call.small_argument(2);
  if ((flags & path_only) != 0) flags &= path_only | directory | no_follow;
  const auto has = [&](int wanted) { return (flags & wanted) == wanted; };
  // `tmpfile` heeds no TMPDIR. Its file can never be given a name, so it leads nowhere.
  if (has(nameless | exclusive) && path == "/tmp") return open_nameless(call.disk, flags);

  const Path& base = call.base(call.small_argument(0), path);
  const bool follows = !has(no_follow) && !has(create | exclusive);
  const Place place = has(create) ? call.sandbox.find_to_create(base, path, follows)
                                  : call.sandbox.find_file(base, path, follows);
  if (place.device) return open_special(call, *place.device, flags);
  if ((flags & (access_mask | create | open_flag::truncate)) != 0) call.before_change();
  const auto before = status_if_any(place.path);
  if (before && has(open_flag::truncate))
    call.process.require_current(call.disk.inode(*before).get());
  const bool creates = has(nameless) || (has(create) && !before);
  if (!creates) return open_on_disk(call.disk, place, flags, 0);

  const std::uint32_t permissions = masked(call, call.argument(3));
  refuse_set_id(permissions);
  auto file = open_on_disk(call.disk, place, flags, host_permissions(call, call.argument(3)));
  file->inode->permissions = permissions;
  if (call.process.umask) checked(fchmod(file->descriptor->number, permissions));
  return file;
}

void note_made(const FileCall& call, const Path& name, std::uint32_t permissions) {
  call.disk.note_created(status_of({name}), permissions);
  call.disk.note_name_changed(name);
}

void make_directory(const FileCall& call) {
  const std::string_view path = without_last_slashes(call.text(0));
  // `mkdir -p` tries each directory on the way.
  const Place there =
      call.sandbox.find_to_look(call.base(call.small_argument(0), path), path, false);
  if (there.device || status_if_any(there.path)) throw CallError{EEXIST};
  const Place name = name_to_change(call, call.small_argument(0), path);
  const std::int64_t asked = call.argument(2) & ~(S_ISUID | S_ISGID);
  checked(mkdir(name.spelling().c_str(), host_permissions(call, asked)));
  if (call.process.umask) checked(chmod(name.path.c_str(), masked(call, asked)));
  note_made(call, name.path, masked(call, asked));
}

void remove_name(const FileCall& call) {
  const Place name = name_to_change(call, call.small_argument(0), call.text(0));
  const struct stat status = status_of({name.path});
  checked(unlinkat(AT_FDCWD, name.spelling().c_str(), call.small_argument(2)));
  call.disk.note_unlinked(status);
  call.disk.note_name_changed(name.path);
}

void change_name(const FileCall& call) {
  const auto flags = static_cast<unsigned>(call.small_argument(4));
  if ((flags & ~unsigned{RENAME_NOREPLACE | RENAME_EXCHANGE}) != 0) throw CallError{EINVAL};
  const Place from = name_to_change(call, call.small_argument(0), call.text(0)),
              to = name_to_change(call, call.small_argument(2), call.text(1));
  const auto source = status_if_any(from.path), target = status_if_any(to.path);
  checked(renameat2(AT_FDCWD, from.spelling().c_str(), AT_FDCWD, to.spelling().c_str(), flags));

  Inode& renamed = *call.disk.inode(source.value());
  if (target && call.disk.inode(*target).get() == &renamed) return;
  const bool is_exchange = flags == RENAME_EXCHANGE;
  renamed.times.changed = call.disk.now();
  if (target && !is_exchange) call.disk.note_unlinked(*target);
  if (S_ISDIR(source->st_mode) || is_exchange)
    call.disk.note_directories_moved(from.path, to.path, is_exchange);
  call.disk.note_name_changed(from.path);
  call.disk.note_name_changed(to.path);
}

void make_hard_link(const FileCall& call) {
  const int flags = call.small_argument(4);
  if ((flags & ~AT_SYMLINK_FOLLOW) != 0) throw CallError{flags == AT_EMPTY_PATH ? ENOENT : EINVAL};
  const Place from = call.sandbox.find_file(call.base(call.small_argument(0), call.text(0)),
                                            call.text(0), flags == AT_SYMLINK_FOLLOW);
  if (from.device) throw CallError{EXDEV};
  const struct stat status = status_of(from);
  const Place to = name_to_change(call, call.small_argument(2), call.text(1));
  checked(linkat(AT_FDCWD, from.spelling().c_str(), AT_FDCWD, to.spelling().c_str(), 0));
  call.disk.inode(status)->times.changed = call.disk.now();
  call.disk.note_name_changed(to.path);
}

void make_symbolic_link(const FileCall& call) {
  const std::string_view target = call.text(0);
  const Place name = name_to_change(call, call.small_argument(1), call.text(1));
  // The link outlives the run, and the user's other programs would follow it.
  try {
    call.sandbox.find_file(name.path.parent_path(), target, false);
  } catch (const CallError& error) {
    if (!error.refused_path.empty()) throw;
  }
  checked(symlink(call.sandbox.host_path(target).c_str(), name.spelling().c_str()));
  note_made(call, name.path, ACCESSPERMS);
}

std::int64_t read_link(const FileCall& call) {
  const std::string_view path = call.text(0);
  if (call.small_argument(3) <= 0) throw CallError{EINVAL};
  const Place place =
      call.sandbox.find_to_look(call.base(call.small_argument(0), path), path, false);
  if (place.device) throw CallError{EINVAL};
  std::string target = link_target(call.sandbox, place);
  target.resize(std::min<std::size_t>(target.size(), call.call.output.bytes));
  sim::append(call.output, std::as_bytes(std::span(target)));
  return std::ssize(target);
}

void enter(const FileCall& call, const Place& place) {
  if (place.device) throw CallError{ENOTDIR};
  const auto directory = call.disk.directory(place.path, status_of(place));
  checked(access(place.path.c_str(), X_OK));
  call.process.directory = directory;
}

std::int64_t name_working_directory(const FileCall& call) {
  const Path& directory = call.base(AT_FDCWD, ".");
  if (directory.empty()) throw CallError{ENOENT};
  const std::string name = call.sandbox.guest_path(directory);
  sim::append(call.output, std::as_bytes(std::span(name.c_str(), name.size() + 1)));
  return std::ssize(call.output);
}

}  // namespace

const Path& FileCall::base(int descriptor, std::string_view path) const {
  if (descriptor != AT_FDCWD && !path.starts_with('/'))
    return process.slot(descriptor).file->directory();
  return process.directory ? process.directory->directory : sandbox.working_directory();
}

std::string link_target(const Sandbox& sandbox, const Place& place) {
  std::error_code error;
  const Path target = std::filesystem::read_symlink(place.spelling(), error);
  if (error) throw CallError{error.value()};
  return sandbox.guest_path(target);
}

Result name_call(FileCall& call) {
  switch (call.call.service) {
    case WEFT_OPENAT:
      return call.process.add(
          {open_path(call), (call.small_argument(2) & open_flag::close_on_exec) != 0});
    case WEFT_OPEN_NAMELESS:
      return call.process.add(
          {open_nameless(call.disk, open_flag::read_write), call.argument(0) != 0});
    case WEFT_READLINKAT:
      return read_link(call);
    case WEFT_GETCWD:
      return name_working_directory(call);
    case WEFT_UMASK:
      return std::exchange(call.process.umask, call.small_argument(0) & ACCESSPERMS)
          .value_or(usual_umask);
    case WEFT_MKDIRAT:
      make_directory(call);
      return 0;
    case WEFT_UNLINKAT:
      remove_name(call);
      return 0;
    case WEFT_RENAMEAT2:
      change_name(call);
      return 0;
    case WEFT_LINKAT:
      make_hard_link(call);
      return 0;
    case WEFT_SYMLINKAT:
      make_symbolic_link(call);
      return 0;
    case WEFT_CHDIR:
      enter(call, call.sandbox.find_file(call.base(AT_FDCWD, call.text(0)), call.text(0)));
      return 0;
    case WEFT_FCHDIR:
      enter(call, {call.process.slot(call.argument(0)).file->directory()});
      return 0;
    default:
      return {};
  }
}

}  // namespace weft::host
