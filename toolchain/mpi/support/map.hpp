#pragma once

#include "mpi/support/memory.hpp"

namespace weft::mpi {

/// A hash table of objects that stay in place. Like a List, it frees its memory only when told to.
template <typename T>
class Map {
 public:
  bool empty() const { return count_ == 0; }

  /// Null if there is none.
  T* find(std::uint64_t key) const {
    Node* node = empty() ? nullptr : *link_to(key);
    return node ? &node->value : nullptr;
  }

  /// Makes one if there is none.
  T& operator[](std::uint64_t key) {
    if (T* found = find(key)) return *found;
    if (count_++ == bucket_count_) grow();
    Node* node = new (allocate(sizeof(Node))) Node{nullptr, key, {}};
    insert(*node);
    return node->value;
  }

  void erase(std::uint64_t key) {
    Node** link = link_to(key);
    destroy(*std::exchange(*link, (*link)->next));
    if (--count_ == 0) free_buckets();
  }

  void clear() {
    for_each_node(buckets_, bucket_count_, destroy);
    free_buckets();
  }

  /// `visit` must not add or erase any.
  void for_each(auto visit) const {
    for_each_node(buckets_, bucket_count_, [&](Node& node) { visit(node.value); });
  }

 private:
  struct Node {
    Node* next;
    std::uint64_t key;
    T value;
  };

  static void destroy(Node& node) {
    node.~Node();
    deallocate(&node);
  }

  static void for_each_node(Node** buckets, std::size_t count, auto visit) {
    for (Node* node : std::span(buckets, count)) {
      while (node) visit(*std::exchange(node, node->next));
    }
  }

  Node*& bucket_of(std::uint64_t key) const {
    const std::uint64_t hash = key * 0x9e3779b97f4a7c15;
    return buckets_[(hash ^ hash >> 32) & (bucket_count_ - 1)];
  }

  Node** link_to(std::uint64_t key) const {
    Node** link = &bucket_of(key);
    while (*link && (*link)->key != key) link = &(*link)->next;
    return link;
  }

  void insert(Node& node) { node.next = std::exchange(bucket_of(node.key), &node); }

  void grow() {
    const std::size_t old_count =
        std::exchange(bucket_count_, std::max<std::size_t>(4 * bucket_count_, 4));
    Node** const old =
        std::exchange(buckets_, reinterpret_cast<Node**>(allocate(bucket_count_ * sizeof(void*))));
    std::fill_n(buckets_, bucket_count_, nullptr);
    for_each_node(old, old_count, [this](Node& node) { insert(node); });
    deallocate(old);
  }

  void free_buckets() {
    deallocate(buckets_);
    *this = {};
  }

  Node** buckets_ = nullptr;
  std::size_t bucket_count_ = 0, count_ = 0;
};

}  // namespace weft::mpi
