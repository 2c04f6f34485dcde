// Calls that read or change what is known about a file: its size, permissions, owner and times.
#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "host/file_calls.hpp"

namespace weft::host {
namespace {

constexpr std::uint32_t user_id = 1000;

/// `struct stat` on riscv64.
struct GuestStat {
  std::uint64_t device = 1, inode;
  std::uint32_t mode, links, user = user_id, group = user_id;
  std::uint64_t special_device, padding = 0, bytes, block_bytes = 4096, blocks;
  FileTimes times;
  std::uint64_t unused = 0;
};
static_assert(sizeof(GuestStat) == 128);

/// `struct statfs` on riscv64. The host's own figures would keep a run from repeating, so this is
/// an empty disk of 1 TiB.
struct GuestFileSystem {
  static constexpr std::uint64_t many = 1 << 28, flags_are_valid = 0x20;
  std::uint64_t type = 0x77656674, block_bytes = 4096;
  std::uint64_t blocks = many, free_blocks = many, available_blocks = many;
  std::uint64_t files = many, free_files = many;
  std::uint64_t id = 1, longest_name = 255, fragment_bytes = 4096, flags = flags_are_valid;
  std::uint64_t spare[4] = {};
};

GuestStat guest_stat(const FileFacts& facts) {
  return {.inode = facts.number,
          .mode = facts.mode,
          .links = facts.links,
          .special_device = facts.special_device,
          .bytes = facts.bytes,
          .blocks = (facts.bytes + 511) / 512,
          .times = facts.times};
}

/// The path that a call names, with its descriptor in argument 0 and these AT_ flags.
struct Named {
  Named(const FileCall& call, int flags)
      : descriptor(call.small_argument(0)),
        path(call.text(0)),
        follows((flags & AT_SYMLINK_NOFOLLOW) == 0) {
    if ((flags & ~(AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH | AT_NO_AUTOMOUNT)) != 0)
      throw CallError{EINVAL};
    if (!path.empty() || (flags & AT_EMPTY_PATH) == 0) return;
    if (descriptor == AT_FDCWD) path = ".";
    if (descriptor != AT_FDCWD) file = call.process.slot(descriptor).file.get();
  }

  int descriptor;
  std::string_view path;
  bool follows;
  const OpenFile* file = nullptr;  ///< If the descriptor alone names it.
};

FileFacts look_at(const FileCall& call, int descriptor, std::string_view path, bool follows) {
  const Place place = call.sandbox.find_to_look(call.base(descriptor, path), path, follows);
  if (place.device) return facts_of(*place.device);
  FileFacts facts = call.disk.facts(place);
  if (S_ISLNK(facts.mode)) facts.bytes = link_target(call.sandbox, place).size();
  return facts;
}

FileFacts look_at(const FileCall& call, const Named& named) {
  return named.file != nullptr ? named.file->facts()
                               : look_at(call, named.descriptor, named.path, named.follows);
}

void check_access(const FileCall& call, const Named& named) {
  const int wanted = call.small_argument(2);
  if ((wanted & ~(R_OK | W_OK | X_OK)) != 0 || named.file != nullptr) throw CallError{EINVAL};
  const Path& base = call.base(named.descriptor, named.path);
  const Place place = wanted == F_OK ? call.sandbox.find_to_look(base, named.path, named.follows)
                                     : call.sandbox.find_file(base, named.path, named.follows);
  if (place.device && (wanted & X_OK) != 0) throw CallError{EACCES};
  if (!place.device && !S_ISLNK(status_of(place).st_mode))
    checked(access(place.spelling().c_str(), wanted));
}

/// A file whose attributes are to change. The host reaches it by its descriptor, if it has one.
struct Subject {
  std::shared_ptr<Inode> inode;
  const Descriptor* descriptor;
  Path path;
};

Subject subject_of(const FileCall& call, const OpenFile& file) {
  if (!file.inode) throw CallError{EPERM};
  call.process.require_current(file.inode.get());
  call.before_change();
  return {file.inode, file.descriptor.get(), file.inode->directory};
}

Subject subject_of(const FileCall& call, const Named& named) {
  if (named.file != nullptr) return subject_of(call, *named.file);
  const Place place =
      call.sandbox.find_file(call.base(named.descriptor, named.path), named.path, named.follows);
  if (place.device) throw CallError{EPERM};
  call.before_change();
  Subject subject{call.disk.inode(status_of(place)), nullptr, place.path};
  call.process.require_current(subject.inode.get());
  return subject;
}

std::int64_t set_permissions(const FileCall& call, const Subject& subject, int mode) {
  const auto permissions = static_cast<std::uint32_t>(mode) & ALLPERMS;
  if (subject.descriptor != nullptr || !S_ISDIR(status_of({subject.path}).st_mode))
    refuse_set_id(permissions);
  checked(subject.descriptor != nullptr ? fchmod(subject.descriptor->number, permissions)
                                        : chmod(subject.path.c_str(), permissions));
  subject.inode->permissions = permissions;
  subject.inode->times.changed = call.disk.now();
  return 0;
}

/// All files are the user's, who cannot give them away.
std::int64_t set_owner(const FileCall& call, const Subject& subject, int user, int group) {
  for (const int id : {user, group}) {
    if (id != -1 && id != user_id) throw CallError{EPERM};
  }
  subject.inode->times.changed = call.disk.now();
  return 0;
}

std::int64_t set_times(const FileCall& call) {
  using Pair = std::array<Moment, 2>;
  const Pair asked =
      call.input(1).empty() ? Pair{{{0, UTIME_NOW}, {0, UTIME_NOW}}} : call.record<Pair>(1);
  const bool has_path = call.argument(1) != 0 || !call.text(0).empty();
  const Subject subject = has_path ? subject_of(call, Named(call, call.small_argument(3)))
                                   : subject_of(call, call.process.file(call.argument(0)));
  const timespec times[] = {{asked[0].seconds, asked[0].nanoseconds},
                            {asked[1].seconds, asked[1].nanoseconds}};
  checked(subject.descriptor != nullptr
              ? futimens(subject.descriptor->number, times)
              : utimensat(AT_FDCWD, subject.path.c_str(), times, AT_SYMLINK_NOFOLLOW));
  const auto set = [&](Moment& time, const Moment& wanted) {
    if (wanted.nanoseconds == UTIME_OMIT) return;
    time = wanted.nanoseconds == UTIME_NOW ? call.disk.now() : wanted;
    subject.inode->times.changed = call.disk.now();
  };
  set(subject.inode->times.accessed, asked[0]);
  set(subject.inode->times.modified, asked[1]);
  return 0;
}

}  // namespace

void refuse_set_id(std::uint32_t permissions) {
  if ((permissions & (S_ISUID | S_ISGID)) != 0) throw CallError{EPERM};
}

Result attribute_call(FileCall& call) {
  const auto number = [&](int index) { return call.small_argument(index); };
  switch (call.call.service) {
    case WEFT_FSTAT:
      return call.give(guest_stat(call.process.slot(number(0)).file->facts()));
    case WEFT_FSTATAT:
      return call.give(guest_stat(look_at(call, Named(call, number(3)))));
    case WEFT_STATFS:
      look_at(call, AT_FDCWD, call.text(0), true);
      return call.give(GuestFileSystem{});
    case WEFT_FSTATFS:
      call.process.slot(number(0));
      return call.give(GuestFileSystem{});
    case WEFT_FACCESSAT:
      check_access(call, Named(call, 0));
      return 0;
    case WEFT_FACCESSAT2:
      check_access(call, Named(call, number(3) & ~AT_EACCESS));
      return 0;
    case WEFT_FCHMOD:
      return set_permissions(call, subject_of(call, call.process.file(number(0))), number(1));
    case WEFT_FCHMODAT:
      return set_permissions(call, subject_of(call, Named(call, 0)), number(2));
    case WEFT_FCHOWN:
      return set_owner(call, subject_of(call, call.process.file(number(0))), number(1), number(2));
    case WEFT_FCHOWNAT:
      return set_owner(call, subject_of(call, Named(call, number(4))), number(2), number(3));
    case WEFT_UTIMENSAT:
      return set_times(call);
    default:
      return {};
  }
}

}  // namespace weft::host
