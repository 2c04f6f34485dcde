#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "host/mappings.hpp"
#include "host/open_file.hpp"

namespace weft::host {

/// What the host keeps for one node's program.
class Process {
 public:
  static constexpr std::uint32_t first_id = 100;  ///< That of node 0.

  Process(std::uint32_t its_node, Console& console, Disk& disk, const Send& send);

  struct Slot {
    std::shared_ptr<OpenFile> file;
    bool close_on_exec = false;
  };

  // These throw EBADF.
  Slot& slot(std::int64_t descriptor);
  /// Not one that was opened with O_PATH.
  OpenFile& file(std::int64_t descriptor);

  /// Returns the lowest free descriptor from `lowest` on.
  std::int64_t add(Slot slot, std::int64_t lowest = 0);
  /// Closes what the descriptor stands for, if anything, and gives it a new meaning.
  std::int64_t replace(std::int64_t descriptor, Slot slot);
  void close(std::int64_t descriptor);
  /// Gives up its files and its locks, which others may be waiting for.
  void end();

  /// Throws WEFT_WRITE_BACK_FIRST if the node may hold newer bytes of the file than the host.
  void require_current(const Inode* inode) const;

  const std::uint32_t node;
  Locker locker;
  Mappings mappings;
  std::shared_ptr<Inode> directory;    ///< Null for the sandbox's own.
  std::optional<std::uint32_t> umask;  ///< Once the program has set one.
  std::vector<std::byte> held_parts;   ///< Of an append that is not yet whole.
  bool has_just_written_back = false;

 private:
  std::vector<Slot> slots_;
};

}  // namespace weft::host
