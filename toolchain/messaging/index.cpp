#include "messaging/index.hpp"

namespace weft::messaging {
namespace {

constexpr std::uint32_t first_buckets = 64, hash_mask = (1 << 24) - 1;
constexpr std::uint64_t serial_mask = (std::uint64_t{1} << 40) - 1;

}  // namespace

std::uint32_t Index::hash_of(Key key) {
  constexpr std::uint32_t golden = 0x9e3779b1;
  std::uint32_t hash = key.context * golden + static_cast<std::uint32_t>(key.peer);
  hash = (hash * golden + static_cast<std::uint32_t>(key.tag)) * golden;
  return (hash ^ hash >> 16) & hash_mask;
}

bool Index::add(Pool& pool, void* item, Key key, IndexEntry*& entries) {
  if (count_ >= mask_) grow(pool);
  if (buckets_ == nullptr) return false;
  IndexEntry* entry = free_entries_ != nullptr
                          ? std::exchange(free_entries_, free_entries_->next)
                          : static_cast<IndexEntry*>(pool.carve_if_spare(sizeof(IndexEntry)));
  if (entry == nullptr) return false;
  entry->sibling = std::exchange(entries, entry);
  entry->item = item;
  entry->hash = hash_of(key) & hash_mask;
  entry->serial = added_++ & serial_mask;
  insert(*entry);
  ++count_;
  return true;
}

void Index::insert(IndexEntry& entry) {
  IndexEntry*& oldest = buckets_[entry.hash & mask_];
  if (oldest == nullptr) oldest = entry.previous = &entry;
  entry.next = oldest;
  entry.previous = oldest->previous;
  entry.previous->next = &entry;
  oldest->previous = &entry;
}

void Index::remove(IndexEntry* entries) {
  for (IndexEntry* entry = entries; entry != nullptr; entry = entry->sibling) {
    IndexEntry*& oldest = buckets_[entry->hash & mask_];
    if (oldest == entry) oldest = entry->next != entry ? entry->next : nullptr;
    entry->previous->next = entry->next;
    entry->next->previous = entry->previous;
    entry->next = std::exchange(free_entries_, entry);
    --count_;
  }
}

void Index::grow(Pool& pool) {
  const std::uint32_t old_size = buckets_ != nullptr ? mask_ + 1 : 0;
  const std::uint32_t size = old_size != 0 ? 4 * old_size : first_buckets;
  auto** buckets = static_cast<IndexEntry**>(pool.carve_if_spare(size * sizeof(void*)));
  if (buckets == nullptr) return;
  IndexEntry** const old = std::exchange(buckets_, buckets);
  mask_ = size - 1;
  for (std::uint32_t bucket = 0; bucket < old_size; ++bucket) {
    IndexEntry* entry = old[bucket];
    if (entry != nullptr) entry->previous->next = nullptr;
    while (entry != nullptr) insert(*std::exchange(entry, entry->next));
  }
}

}  // namespace weft::messaging
