// The things that a guest's file descriptor can stand for.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "host/console.hpp"
#include "host/sandbox.hpp"
#include "sim/random.hpp"

namespace weft::host {

/// The flags of `open` on riscv64.
namespace open_flag {
constexpr int access_mask = 3, read_only = 0, write_only = 1;
constexpr int create = 0100, exclusive = 0200, truncate = 01000, append = 02000,
              directory = 0200000;
}  // namespace open_flag

/// All that a guest may know of a file. Owners, times and permissions would let the host leak in.
struct FileFacts {
  enum class Type { regular, directory, terminal, device };
  Type type;
  std::uint64_t identity = 0, bytes = 0;
};

/// By default an operation fails, with a CallError.
class OpenFile {
 public:
  explicit OpenFile(int open_flags) : flags(open_flags) {}
  virtual ~OpenFile() = default;

  virtual FileFacts facts() const = 0;
  virtual bool seekable() const { return false; }
  virtual std::size_t read(std::span<std::byte> into, std::uint64_t position);
  virtual std::size_t write(std::span<const std::byte> from, std::uint64_t position);
  virtual void truncate(std::uint64_t bytes);
  virtual const Path& directory() const;
  /// Fills `into` with linux_dirent64 records, from `offset` on.
  virtual std::size_t list(std::span<std::byte> into);

  int flags;
  std::uint64_t offset = 0;
};

std::shared_ptr<OpenFile> open_input(Console& console, std::uint32_t node);
std::shared_ptr<OpenFile> open_output(Console& console, std::uint32_t node, Stream stream);
std::shared_ptr<OpenFile> open_null(int flags);
std::shared_ptr<OpenFile> open_random(sim::Random random);

/// Opens the host's files and directories. Nodes that open the same file share one host descriptor.
class HostFiles {
 public:
  std::shared_ptr<OpenFile> open(const Path& path, int flags);
  FileFacts facts(const Path& path);
  /// The file is about to go, and the host may give its inode to another.
  void forget(const Path& path);

  class Descriptor;

 private:
  using Inode = std::pair<dev_t, ino_t>;
  std::uint64_t identity(Inode inode);

  std::map<Inode, std::uint64_t> identities_;
  std::uint64_t next_identity_ = 2;
  std::map<std::pair<std::uint64_t, int>, std::weak_ptr<Descriptor>> descriptors_;
};

}  // namespace weft::host
