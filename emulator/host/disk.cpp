#include "host/disk.hpp"

#include <unistd.h>

#include "host/call_error.hpp"

namespace weft::host {
namespace {

constexpr std::int64_t boot_date = FileTimes::long_ago.seconds + 1;
constexpr std::uint64_t directory_bytes = 4096;

/// What the others may do depends on the umask of whoever made the file, so only the owner's rights
/// show.
std::uint32_t usual_permissions(const struct stat& status) {
  const std::uint32_t owners = status.st_mode & S_IRWXU, others = owners & (S_IRUSR | S_IXUSR);
  return owners | others >> 3 | others >> 6;
}

}  // namespace

Descriptor::Descriptor(int result) : number(checked(result)) {}
Descriptor::~Descriptor() { close(number); }

struct stat Descriptor::status() const {
  struct stat result {};
  checked(fstat(number, &result));
  return result;
}

struct stat status_of(const Place& place) {
  struct stat result {};
  checked(lstat(place.spelling().c_str(), &result));
  return result;
}

FileFacts Inode::facts(const struct stat& status) const {
  const bool is_directory = S_ISDIR(status.st_mode);
  return {
      .mode = (status.st_mode & S_IFMT) |
              (S_ISLNK(status.st_mode) ? 0777 : permissions.value_or(usual_permissions(status))),
      .number = number,
      .bytes = is_directory ? directory_bytes : static_cast<std::uint64_t>(status.st_size),
      .links = is_directory ? 1 : static_cast<std::uint32_t>(status.st_nlink),
      .times = times};
}

Moment Disk::now() const {
  return {boot_date + static_cast<std::int64_t>(time_ / sim::second),
          static_cast<std::int64_t>(time_ % sim::second / sim::nanosecond)};
}

const std::shared_ptr<Inode>& Disk::inode(const struct stat& status) {
  std::shared_ptr<Inode>& entry = inodes_[{status.st_dev, status.st_ino}];
  if (!entry) {
    entry = std::make_shared<Inode>();
    entry->number = ++inode_number_;
  }
  return entry;
}

const std::shared_ptr<Inode>& Disk::directory(const Path& path, const struct stat& status) {
  if (!S_ISDIR(status.st_mode)) throw CallError{ENOTDIR};
  const std::shared_ptr<Inode>& entry = inode(status);
  entry->directory = path;
  directories_.insert(entry.get());
  return entry;
}

FileFacts Disk::facts(const Place& place) {
  const struct stat status = status_of(place);
  return inode(status)->facts(status);
}

void Disk::note_created(const struct stat& status, std::uint32_t permissions) {
  Inode& created = *inode(status);
  created.permissions = permissions;
  created.times = {now(), now(), now()};
}

void Disk::note_name_changed(const Path& name) {
  note_written(*inode(status_of({name.parent_path()})));
}

void Disk::note_unlinked(const struct stat& status) {
  Inode& unlinked = *inode(status);
  unlinked.times.changed = now();
  if (!S_ISDIR(status.st_mode) && status.st_nlink > 1) return;
  unlinked.directory.clear();
  directories_.erase(&unlinked);
  inodes_.erase({status.st_dev, status.st_ino});  // The host may give its number to another.
}

void Disk::note_directories_moved(const Path& from, const Path& to, bool is_exchange) {
  for (Inode* inode : directories_) {
    if (is_within(from, inode->directory)) {
      inode->directory = moved(inode->directory, from, to);
    } else if (is_exchange && is_within(to, inode->directory)) {
      inode->directory = moved(inode->directory, to, from);
    }
  }
}

}  // namespace weft::host
