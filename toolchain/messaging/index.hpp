#pragma once

#include <cstdint>

#include "messaging/pool.hpp"
#include "messaging/request.hpp"

namespace weft::messaging {

struct IndexEntry {
  IndexEntry *next, *previous;  ///< In its bucket, which is a ring in order of age.
  IndexEntry* sibling;          ///< Of the same item.
  void* item;
  std::uint64_t hash : 24, serial : 40;
};

/// A hash table in which an item may stand under several keys, and a key for several items. It
/// lives in the pool's spare memory.
class Index {
 public:
  /// Puts the new entry first among the item's `entries`. False if there is no room for it.
  bool add(Pool& pool, void* item, Key key, IndexEntry*& entries);
  void remove(IndexEntry* entries);

  /// The oldest entry under `key` whose item `wanted` accepts. It may be shown other items too.
  template <class Predicate>
  const IndexEntry* find(Key key, Predicate wanted) const {
    const IndexEntry* const oldest = buckets_[hash_of(key) & mask_];
    if (oldest == nullptr) return nullptr;
    const IndexEntry* entry = oldest;
    do {
      if (wanted(entry->item)) return entry;
    } while ((entry = entry->next) != oldest);
    return nullptr;
  }

 private:
  static std::uint32_t hash_of(Key key);
  void insert(IndexEntry& entry);
  void grow(Pool& pool);

  static inline IndexEntry* free_entries_ = nullptr;

  IndexEntry** buckets_ = nullptr;
  std::uint32_t mask_ = 0, count_ = 0;
  std::uint64_t added_ = 0;
};

}  // namespace weft::messaging
