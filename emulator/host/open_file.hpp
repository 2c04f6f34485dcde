// The things that a guest's file descriptor can stand for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "host/console.hpp"
#include "host/disk.hpp"
#include "sim/random.hpp"

namespace weft::host {

/// The flags of `open` on riscv64.
namespace open_flag {
constexpr int access_mask = 3, read_only = 0, write_only = 1, read_write = 2;
constexpr int create = 0100, exclusive = 0200, truncate = 01000, append = 02000,
              nonblocking = 04000, sync_data = 010000, directory = 0200000, no_follow = 0400000,
              close_on_exec = 02000000, sync_all = 04000000, path_only = 010000000,
              nameless = 020000000;
}  // namespace open_flag

/// By default an operation fails, with a CallError.
class OpenFile {
 public:
  explicit OpenFile(int open_flags, std::shared_ptr<Inode> its_inode = nullptr,
                    std::shared_ptr<Descriptor> its_descriptor = nullptr)
      : flags(open_flags), inode(std::move(its_inode)), descriptor(std::move(its_descriptor)) {}
  virtual ~OpenFile() = default;

  bool has(int flag) const { return (flags & flag) != 0; }
  bool is_readable() const { return (flags & open_flag::access_mask) % 2 == 0; }
  bool is_writable() const {
    const int access = flags & open_flag::access_mask;
    return access == open_flag::write_only || access == open_flag::read_write;
  }

  virtual FileFacts facts() const = 0;
  virtual bool seekable() const { return true; }
  /// Whether a mapping of it is plain memory.
  virtual bool maps_as_zeros() const { return false; }
  virtual std::size_t read(std::span<std::byte> into, std::uint64_t position);
  virtual std::size_t write(std::span<const std::byte> from, std::uint64_t position);
  virtual void truncate(std::uint64_t bytes);
  virtual void allocate(int mode, std::int64_t position, std::int64_t bytes);
  virtual void sync();
  /// Where a directory is. Empty if it has been removed.
  virtual const Path& directory() const;
  /// Fills `into` with linux_dirent64 records, from `offset` on.
  virtual std::size_t list(std::span<std::byte> into);

  int flags;
  std::uint64_t offset = 0;
  const std::shared_ptr<Inode> inode;            ///< Null for a device.
  const std::shared_ptr<Descriptor> descriptor;  ///< Null for a device or a directory.
};

// devices.cpp
FileFacts facts_of(Device device);
/// One of the three standard streams.
std::shared_ptr<OpenFile> open_stream(Device device, Console& console, std::uint32_t node);
/// Any other.
std::shared_ptr<OpenFile> open_device(Device device, int flags, sim::Random random);

// open_file.cpp
/// Opens what is at a place on the host. `permissions` are for a file that this creates.
std::shared_ptr<OpenFile> open_on_disk(Disk& disk, const Place& place, int flags,
                                       std::uint32_t permissions);
/// A new file that is in no directory, and goes when it is closed.
std::shared_ptr<OpenFile> open_nameless(Disk& disk, int flags);

}  // namespace weft::host
