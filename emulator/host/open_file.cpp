#include "host/open_file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "host/call_error.hpp"

namespace weft::host {

class HostFiles::Descriptor {
 public:
  explicit Descriptor(int descriptor) : number(descriptor) {}
  ~Descriptor() { close(number); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  struct stat status() const {
    struct stat result {};
    checked(fstat(number, &result));
    return result;
  }

  const int number;
};

namespace {

using Type = FileFacts::Type;
constexpr std::uint64_t directory_bytes = 4096;

class Input final : public OpenFile {
 public:
  Input(Console& console, std::uint32_t node)
      : OpenFile(open_flag::read_only), console_(console), node_(node) {}
  FileFacts facts() const override { return {Type::device}; }
  std::size_t read(std::span<std::byte> into, std::uint64_t /*position*/) override {
    return console_.read(node_, into);
  }

 private:
  Console& console_;
  std::uint32_t node_;
};

class Output final : public OpenFile {
 public:
  Output(Console& console, std::uint32_t node, Stream stream)
      : OpenFile(open_flag::write_only), console_(console), node_(node), stream_(stream) {}
  // The C library then writes each line as it is printed, and so in order of emulated time.
  FileFacts facts() const override { return {Type::terminal}; }
  std::size_t write(std::span<const std::byte> from, std::uint64_t /*position*/) override {
    console_.write(node_, stream_, {reinterpret_cast<const char*>(from.data()), from.size()});
    return from.size();
  }

 private:
  Console& console_;
  std::uint32_t node_;
  Stream stream_;
};

class Null final : public OpenFile {
 public:
  using OpenFile::OpenFile;
  FileFacts facts() const override { return {Type::device}; }
  bool seekable() const override { return true; }
  std::size_t read(std::span<std::byte> /*into*/, std::uint64_t /*position*/) override { return 0; }
  std::size_t write(std::span<const std::byte> from, std::uint64_t /*position*/) override {
    return from.size();
  }
};

class RandomBytes final : public OpenFile {
 public:
  explicit RandomBytes(sim::Random random) : OpenFile(open_flag::read_only), random_(random) {}
  FileFacts facts() const override { return {Type::device}; }
  std::size_t read(std::span<std::byte> into, std::uint64_t /*position*/) override {
    std::ranges::generate(into, [this] { return static_cast<std::byte>(random_.next()); });
    return into.size();
  }

 private:
  sim::Random random_;
};

class RegularFile final : public OpenFile {
 public:
  RegularFile(int open_flags, std::shared_ptr<HostFiles::Descriptor> descriptor,
              std::uint64_t identity)
      : OpenFile(open_flags), descriptor_(std::move(descriptor)), identity_(identity) {}

  FileFacts facts() const override {
    return {Type::regular, identity_, static_cast<std::uint64_t>(descriptor_->status().st_size)};
  }
  bool seekable() const override { return true; }
  std::size_t read(std::span<std::byte> into, std::uint64_t position) override {
    return static_cast<std::size_t>(checked(
        pread(descriptor_->number, into.data(), into.size(), static_cast<off_t>(position))));
  }
  std::size_t write(std::span<const std::byte> from, std::uint64_t position) override {
    return static_cast<std::size_t>(checked(
        pwrite(descriptor_->number, from.data(), from.size(), static_cast<off_t>(position))));
  }
  void truncate(std::uint64_t bytes) override {
    checked(ftruncate(descriptor_->number, static_cast<off_t>(bytes)));
  }

 private:
  std::shared_ptr<HostFiles::Descriptor> descriptor_;
  std::uint64_t identity_;
};

class Directory final : public OpenFile {
 public:
  Directory(int open_flags, Path path, std::uint64_t identity)
      : OpenFile(open_flags), path_(std::move(path)), identity_(identity) {}

  FileFacts facts() const override { return {Type::directory, identity_, directory_bytes}; }
  bool seekable() const override { return true; }
  const Path& directory() const override { return path_; }
  std::size_t read(std::span<std::byte> /*into*/, std::uint64_t /*position*/) override {
    throw CallError{EISDIR};
  }

  std::size_t list(std::span<std::byte> into) override {
    if (offset == 0 || entries_.empty()) read_entries();
    std::size_t used = 0;
    for (; offset < entries_.size(); ++offset) {
      const auto& [name, type] = entries_[offset];
      const std::size_t bytes = (offsetof(dirent64, d_name) + name.size() + 8) / 8 * 8;
      if (bytes > into.size() - used) break;
      dirent64 record{offset + 1,
                      static_cast<off64_t>(offset + 1),
                      static_cast<unsigned short>(bytes),
                      type,
                      {}};
      name.copy(record.d_name, sizeof record.d_name - 1);
      std::memcpy(&into[used], &record, offsetof(dirent64, d_name) + name.size() + 1);
      used += bytes;
    }
    if (used == 0 && offset < entries_.size()) throw CallError{EINVAL};
    return used;
  }

 private:
  /// Sorted, since the host's own order is its file system's.
  void read_entries() {
    entries_ = {{".", DT_DIR}, {"..", DT_DIR}};
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(path_, error)) {
      entries_.emplace_back(entry.path().filename(), entry.is_symlink(error)     ? DT_UNKNOWN
                                                     : entry.is_directory(error) ? DT_DIR
                                                                                 : DT_REG);
    }
    std::ranges::sort(entries_);
  }

  Path path_;
  std::uint64_t identity_;
  std::vector<std::pair<std::string, unsigned char>> entries_;
};

int host_flags(int flags) {
  // The sandbox has followed all links. O_NONBLOCK keeps a FIFO from hanging us before it is
  // refused.
  int result = (flags & open_flag::access_mask) | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
  for (const auto& [guest, host] : {std::pair{open_flag::create, O_CREAT},
                                    {open_flag::exclusive, O_EXCL},
                                    {open_flag::truncate, O_TRUNC},
                                    {open_flag::directory, O_DIRECTORY}}) {
    if ((flags & guest) != 0) result |= host;
  }
  return result;
}

}  // namespace

std::size_t OpenFile::read(std::span<std::byte> /*into*/, std::uint64_t /*position*/) {
  throw CallError{EBADF};
}
std::size_t OpenFile::write(std::span<const std::byte> /*from*/, std::uint64_t /*position*/) {
  throw CallError{EBADF};
}
void OpenFile::truncate(std::uint64_t /*bytes*/) { throw CallError{EINVAL}; }
const Path& OpenFile::directory() const { throw CallError{ENOTDIR}; }
std::size_t OpenFile::list(std::span<std::byte> /*into*/) { throw CallError{ENOTDIR}; }

std::shared_ptr<OpenFile> open_input(Console& console, std::uint32_t node) {
  return std::make_shared<Input>(console, node);
}
std::shared_ptr<OpenFile> open_output(Console& console, std::uint32_t node, Stream stream) {
  return std::make_shared<Output>(console, node, stream);
}
std::shared_ptr<OpenFile> open_null(int flags) { return std::make_shared<Null>(flags); }
std::shared_ptr<OpenFile> open_random(sim::Random random) {
  return std::make_shared<RandomBytes>(random);
}

std::shared_ptr<OpenFile> HostFiles::open(const Path& path, int flags) {
  auto descriptor =
      std::make_shared<Descriptor>(checked(::open(path.c_str(), host_flags(flags), 0666)));
  const struct stat status = descriptor->status();
  const std::uint64_t id = identity({status.st_dev, status.st_ino});
  if (S_ISDIR(status.st_mode)) return std::make_shared<Directory>(flags, path, id);
  if (!S_ISREG(status.st_mode)) throw CallError{EACCES};

  std::weak_ptr<Descriptor>& shared = descriptors_[{id, flags & open_flag::access_mask}];
  if (shared.expired()) shared = descriptor;
  return std::make_shared<RegularFile>(flags, shared.lock(), id);
}

FileFacts HostFiles::facts(const Path& path) {
  struct stat status {};
  checked(lstat(path.c_str(), &status));
  const std::uint64_t id = identity({status.st_dev, status.st_ino});
  if (S_ISDIR(status.st_mode)) return {Type::directory, id, directory_bytes};
  return S_ISREG(status.st_mode)
             ? FileFacts{Type::regular, id, static_cast<std::uint64_t>(status.st_size)}
             : FileFacts{Type::device, id};
}

void HostFiles::forget(const Path& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) == 0) identities_.erase({status.st_dev, status.st_ino});
}

std::uint64_t HostFiles::identity(Inode inode) {
  const auto [entry, is_new] = identities_.try_emplace(inode, next_identity_);
  if (is_new) ++next_identity_;
  return entry->second;
}

}  // namespace weft::host
