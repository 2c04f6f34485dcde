// Small things that the messaging code needs in both places where it runs: in the program, and in
// the coprocessor's firmware, where there is no C library.
#pragma once

#include <weft/hardware.h>

#include <cstddef>
#include <cstdint>

namespace weft::messaging {

/// Ends the run with a message.
[[noreturn]] void fail(const char* explanation);

/// The CPU loads and stores these at any alignment, at no extra cost.
using Word [[gnu::may_alias]] = std::uint64_t;

template <class T>
constexpr T least(T a, T b) {
  return a < b ? a : b;
}

/// Copies one integer, at any alignment.
template <class Unit>
[[gnu::always_inline]] inline void copy_unit(void* to, const void* from) {
  using Aliasing [[gnu::may_alias]] = Unit;
  *static_cast<Aliasing*>(to) = *static_cast<const Aliasing*>(from);
}

/// Like memcpy, and as quick at any alignment.
void copy(void* destination, const void* source, std::size_t bytes);

inline void set_wake_mask(std::uint64_t conditions) {
  static std::uint64_t mask = 0;
  if (conditions != mask) weft_write(WEFT_WAKE_MASK, mask = conditions);
}

inline void sleep_until(std::uint64_t conditions) {
  set_wake_mask(conditions);
  weft_sleep();
}

/// A first-in, first-out list, linked through its items' `next`.
template <class T>
class List {
 public:
  List() = default;
  List(const List&) = delete;
  List& operator=(const List&) = delete;

  bool empty() const { return first_ == nullptr; }
  T* front() const { return first_; }

  void push(T& item) {
    item.next = nullptr;
    *end_ = &item;
    end_ = &item.next;
  }

  T& pop() { return *remove(&first_); }

  /// The link that points to the first item that `wanted` accepts, or to null.
  template <class Predicate>
  T** find(Predicate wanted) {
    T** link = &first_;
    while (*link != nullptr && !wanted(**link)) link = &(*link)->next;
    return link;
  }

  T* remove(T** link) {
    T* item = *link;
    if (item != nullptr && (*link = item->next) == nullptr) end_ = link;
    return item;
  }

 private:
  T* first_ = nullptr;
  T** end_ = &first_;
};

/// A List from which any item can be taken with no search. An item's `Back` is the link that points
/// to it.
template <class T, T* T::*Next = &T::next, T** T::*Back = &T::back>
class Chain {
 public:
  Chain() = default;
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;

  bool empty() const { return first_ == nullptr; }
  T* front() const { return first_; }
  T* const* head() const { return &first_; }

  void push(T& item) {
    item.*Next = nullptr;
    item.*Back = end_;
    *end_ = &item;
    end_ = &(item.*Next);
  }

  void remove(T& item) {
    T* const next = item.*Next;
    T** const back = item.*Back;
    *back = next;
    if (next != nullptr) {
      next->*Back = back;
    } else {
      end_ = back;
    }
  }

  T& pop() {
    T& item = *first_;
    remove(item);
    return item;
  }

 private:
  T* first_ = nullptr;
  T** end_ = &first_;
};

}  // namespace weft::messaging
