#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace weft::sim {

/// A first-in, first-out queue that, unlike std::deque, takes no memory while it has never been
/// used. Every node has several.
template <class T>
class Queue {
 public:
  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  T& operator[](std::size_t index) { return slots_[(first_ + index) & mask_]; }
  const T& operator[](std::size_t index) const { return slots_[(first_ + index) & mask_]; }
  T& front() { return slots_[first_]; }
  const T& front() const { return slots_[first_]; }

  void push(T item) {
    if (size_ == slots_.size()) grow();
    (*this)[size_++] = std::move(item);
  }

  T pop() {
    T item = std::move(front());
    first_ = --size_ == 0 ? 0 : (first_ + 1) & mask_;
    return item;
  }

 private:
  [[gnu::noinline]] void grow() {
    std::vector<T> larger(slots_.empty() ? 1 : 2 * slots_.size());
    for (std::size_t index = 0; index < size_; ++index) larger[index] = std::move((*this)[index]);
    slots_ = std::move(larger);
    mask_ = static_cast<std::uint32_t>(slots_.size() - 1);
    first_ = 0;
  }

  std::vector<T> slots_;
  std::uint32_t first_ = 0, size_ = 0, mask_ = 0;
};

}  // namespace weft::sim
