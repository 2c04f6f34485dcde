// Mappings of files. A node has no paging, so it holds a copy: the host sends it each change to the
// file, and the node's service port sends back the bytes that the program has changed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>

#include "host/open_file.hpp"
#include "host/world.hpp"
#include "isa/service.h"

namespace weft::host {

using Send = World::Send;

struct Mapping {
  std::uint32_t node;
  const Send* send;
  std::shared_ptr<Inode> inode;
  std::shared_ptr<Descriptor> descriptor;
  std::uint64_t address, bytes, position;
  weft_mapping kind;
  bool file_is_writable;
  std::uint64_t serial_number = 0;
};

/// Sends a part of a file that has changed to all who share it.
void refresh_mappings(const Inode& inode, std::uint64_t begin, std::uint64_t end);

/// Those of one node.
class Mappings {
 public:
  Mappings(Disk& disk, std::uint32_t node, const Send& send)
      : disk_(disk), node_(node), send_(send) {}
  ~Mappings() { unmap(0, UINT64_MAX); }
  Mappings(const Mappings&) = delete;
  Mappings& operator=(const Mappings&) = delete;

  /// Whether the program may have stored to the file.
  bool takes_stores_to(const Inode& inode) const;

  // The services of the same names.
  std::int64_t map(std::uint64_t address, std::uint64_t bytes, weft_mapping kind,
                   const OpenFile& file, std::int64_t position);
  void remap(std::uint64_t address, std::uint64_t bytes, std::uint64_t model);
  void load(std::uint64_t address, std::uint64_t bytes);
  void allow_stores(std::uint64_t address, std::uint64_t bytes);
  void write_back(std::uint64_t address, std::span<const std::byte> patch);
  void unmap(std::uint64_t address, std::uint64_t bytes);

 private:
  void add(Mapping mapping);
  /// The one that holds the address, or null.
  Mapping* find(std::uint64_t address);
  /// Splits mappings at both ends of a range, and returns those within it.
  auto isolate(std::uint64_t address, std::uint64_t bytes);
  void refuse_second_view(const Mapping& mapping, weft_mapping kind) const;
  void write_page(const Mapping& mapping, std::uint64_t position, std::span<const std::byte> patch);

  Disk& disk_;
  std::uint32_t node_;
  const Send& send_;
  std::map<std::uint64_t, Mapping> by_address_;
};

}  // namespace weft::host
