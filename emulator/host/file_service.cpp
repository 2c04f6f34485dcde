#include "host/file_service.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "host/call_error.hpp"
#include "sim/bytes.hpp"

namespace weft::host {
namespace {

using Type = FileFacts::Type;

constexpr std::int64_t most_descriptors = 1024;

/// `struct stat` on riscv64.
struct GuestStat {
  std::uint64_t device = 1, inode = 0;
  std::uint32_t mode = 0, links = 1, user = 1000, group = 1000;
  std::uint64_t special_device = 0, padding = 0, bytes = 0, block_bytes = 4096, blocks = 0;
  std::uint64_t times[7] = {946'684'800, 0, 946'684'800, 0,
                            946'684'800};  // When the machine starts.
};
static_assert(sizeof(GuestStat) == 128);

std::int64_t write_stat(const FileFacts& facts, std::vector<std::byte>& output) {
  constexpr std::uint64_t pseudo_terminal = 136 << 8;
  GuestStat stat;
  stat.inode = facts.identity;
  stat.mode = facts.type == Type::regular     ? S_IFREG | 0644
              : facts.type == Type::directory ? S_IFDIR | 0755
                                              : S_IFCHR | 0666;
  stat.special_device = facts.type == Type::terminal ? pseudo_terminal : 0;
  stat.bytes = facts.bytes;
  stat.blocks = (facts.bytes + 511) / 512;
  sim::append(output, sim::bytes_of(stat));
  return 0;
}

std::uint64_t position_argument(const OpenFile& file, std::int64_t position) {
  if (!file.seekable()) throw CallError{ESPIPE};
  if (position < 0) throw CallError{EINVAL};
  return static_cast<std::uint64_t>(position);
}

std::int64_t seek(OpenFile& file, std::int64_t distance, std::int64_t whence) {
  if (whence < SEEK_SET || whence > SEEK_END) throw CallError{EINVAL};
  const std::uint64_t from = whence == SEEK_SET   ? 0
                             : whence == SEEK_CUR ? file.offset
                                                  : file.facts().bytes;
  file.offset = position_argument(
      file, static_cast<std::int64_t>(from + static_cast<std::uint64_t>(distance)));
  return static_cast<std::int64_t>(file.offset);
}

template <class Fill>
std::int64_t produce(std::vector<std::byte>& output, std::size_t capacity, Fill fill) {
  output.resize(capacity);
  output.resize(fill(std::span(output)));
  return std::ssize(output);
}

}  // namespace

std::shared_ptr<OpenFile>& FileService::Process::operator[](std::int64_t descriptor) {
  const auto index = static_cast<std::uint32_t>(descriptor);
  if (index >= files.size() || !files[index]) throw CallError{EBADF};
  return files[index];
}

std::int64_t FileService::Process::add(std::shared_ptr<OpenFile> file, std::int64_t lowest) {
  if (lowest < 0) throw CallError{EINVAL};
  auto index = static_cast<std::size_t>(lowest);
  while (index < files.size() && files[index]) ++index;
  if (index >= most_descriptors) throw CallError{EMFILE};
  files.resize(std::max(files.size(), index + 1));
  files[index] = std::move(file);
  return static_cast<std::int64_t>(index);
}

FileService::Process& FileService::process_of(std::uint32_t node) {
  const auto [entry, is_new] = processes_.try_emplace(node);
  if (is_new) {
    entry->second.node = node;
    entry->second.files = {open_input(console_, node), open_output(console_, node, Stream::output),
                           open_output(console_, node, Stream::error)};
  }
  return entry->second;
}

std::int64_t FileService::execute(const weft_service_call& call, std::span<const std::byte> input,
                                  std::vector<std::byte>& output) {
  try {
    const std::int64_t result = descriptor_call(process_of(call.node), call, input, output);
    if (output.size() > call.output.bytes) throw CallError{ERANGE};
    return result;
  } catch (const CallError& error) {
    output.clear();
    return -error.number;
  }
}

std::int64_t FileService::descriptor_call(Process& process, const weft_service_call& call,
                                          std::span<const std::byte> input,
                                          std::vector<std::byte>& output) {
  const auto& a = call.arguments;
  switch (call.service) {
    case WEFT_READ: {
      OpenFile& file = *process[a[0]];
      const std::int64_t bytes = produce(output, call.output.bytes,
                                         [&](auto into) { return file.read(into, file.offset); });
      file.offset += output.size();
      return bytes;
    }
    case WEFT_WRITE: {
      OpenFile& file = *process[a[0]];
      if ((file.flags & open_flag::append) != 0) file.offset = file.facts().bytes;
      const std::size_t bytes = file.write(input, file.offset);
      file.offset += bytes;
      return static_cast<std::int64_t>(bytes);
    }
    case WEFT_PREAD: {
      OpenFile& file = *process[a[0]];
      return produce(output, call.output.bytes,
                     [&](auto into) { return file.read(into, position_argument(file, a[3])); });
    }
    case WEFT_PWRITE:
      return static_cast<std::int64_t>(
          process[a[0]]->write(input, position_argument(*process[a[0]], a[3])));
    case WEFT_GETDENTS:
      return produce(output, call.output.bytes,
                     [&](auto into) { return process[a[0]]->list(into); });
    case WEFT_LSEEK:
      return seek(*process[a[0]], a[1], a[2]);
    case WEFT_FSTAT:
      return write_stat(process[a[0]]->facts(), output);
    case WEFT_FTRUNCATE:
      process[a[0]]->truncate(static_cast<std::uint64_t>(a[1]));
      return 0;
    case WEFT_FSYNC:
      return process[a[0]]->seekable() ? 0 : -EINVAL;
    case WEFT_CLOSE:
      process[a[0]].reset();
      return 0;
    case WEFT_DUP:
      return process.add(process[a[0]]);
    case WEFT_DUP3: {
      std::shared_ptr<OpenFile> file = process[a[0]];
      if (a[1] >= 0 && a[1] < std::ssize(process.files))
        process.files[static_cast<std::size_t>(a[1])].reset();
      return process.add(std::move(file), a[1]);
    }
    case WEFT_FCNTL: {
      const std::shared_ptr<OpenFile> file = process[a[0]];
      if (a[1] == F_DUPFD || a[1] == F_DUPFD_CLOEXEC) return process.add(file, a[2]);
      if (a[1] == F_SETFL)
        file->flags =
            (file->flags & ~open_flag::append) | static_cast<int>(a[2] & open_flag::append);
      if (a[1] == F_GETFL) return file->flags & (open_flag::access_mask | open_flag::append);
      return a[1] == F_GETFD || a[1] == F_SETFD || a[1] == F_SETFL ? 0 : -EINVAL;
    }
    default:
      return path_call(process, call, {reinterpret_cast<const char*>(input.data()), input.size()},
                       output);
  }
}

std::int64_t FileService::path_call(Process& process, const weft_service_call& call,
                                    std::string_view paths, std::vector<std::byte>& output) {
  const auto& a = call.arguments;
  const std::string_view path = paths.substr(0, call.input[0].bytes),
                         second_path = paths.substr(path.size());
  const auto file_at = [&](std::int64_t at) {
    return sandbox_.find_file(base(process, at, path), path);
  };
  const auto name_to_change = [&](std::int64_t at, std::string_view name) {
    before_change_();
    return sandbox_.find_name(base(process, at, name), name);
  };
  switch (call.service) {
    case WEFT_OPENAT:
      return process.add(open(process, a[0], path, static_cast<int>(a[2])));
    case WEFT_FSTATAT:
      return write_stat(path.empty() && (a[3] & AT_EMPTY_PATH) != 0
                            ? process[a[0]]->facts()
                            : host_files_.facts(file_at(a[0])),
                        output);
    case WEFT_FACCESSAT:
      return checked(access(file_at(a[0]).c_str(), static_cast<int>(a[2])));
    case WEFT_MKDIRAT:
      if (std::error_code error; std::filesystem::exists(file_at(a[0]), error))
        throw CallError{EEXIST};
      return checked(mkdir(name_to_change(a[0], path).c_str(), 0777));
    case WEFT_UNLINKAT: {
      const Path name = name_to_change(a[0], path);
      host_files_.forget(name);
      return checked(unlinkat(AT_FDCWD, name.c_str(), static_cast<int>(a[2] & AT_REMOVEDIR)));
    }
    case WEFT_RENAMEAT2: {
      const Path from = name_to_change(a[0], path), to = name_to_change(a[2], second_path);
      host_files_.forget(to);
      return checked(renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(),
                               static_cast<unsigned>(a[4] & RENAME_NOREPLACE)));
    }
    case WEFT_CHDIR:
      process.directory = host_files_.open(file_at(AT_FDCWD), open_flag::directory)->directory();
      return 0;
    case WEFT_GETCWD: {
      const std::string name = sandbox_.guest_path(base(process, AT_FDCWD, "."));
      sim::append(output, std::as_bytes(std::span(name.c_str(), name.size() + 1)));
      return std::ssize(output);
    }
    default:
      return -ENOSYS;
  }
}

const Path& FileService::base(Process& process, std::int64_t descriptor,
                              std::string_view path) const {
  if (static_cast<int>(descriptor) != AT_FDCWD && !path.starts_with('/'))
    return process[descriptor]->directory();
  return process.directory.empty() ? sandbox_.working_directory() : process.directory;
}

std::shared_ptr<OpenFile> FileService::open(Process& process, std::int64_t at,
                                            std::string_view path, int flags) {
  if (path == "/dev/null") return open_null(flags);
  if (path == "/dev/urandom" || path == "/dev/random")
    return open_random({seed_, "random file", random_files_++});
  if (path == "/dev/stdin") return process[0];
  if (path == "/dev/stdout") return process[1];
  if (path == "/dev/stderr") return process[2];
  if ((flags & (open_flag::access_mask | open_flag::create | open_flag::truncate)) != 0)
    before_change_();
  return host_files_.open(sandbox_.find_file(base(process, at, path), path), flags);
}

}  // namespace weft::host
