#include "sim/arena.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>

#include "sim/error.hpp"
#include "sim/quantity.hpp"

namespace weft::sim {

Arena::Arena(std::size_t bytes) : size_(std::max<std::size_t>(bytes, 1)) {
  void* mapping = mmap(nullptr, size_, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) {
    throw InputError(fmt::format(
        "the host cannot reserve {} of address space; use fewer nodes or a smaller node.memory",
        format_rounded(bytes, Unit::bytes)));
  }
  // A huge page would turn each lone touched page into 2 MiB.
  madvise(mapping, size_, MADV_NOHUGEPAGE);
  data_ = static_cast<std::byte*>(mapping);
}

void Arena::populate(std::span<std::byte> pages) {
  madvise(pages.data(), pages.size(), MADV_POPULATE_WRITE);
}

Arena::~Arena() { munmap(data_, size_); }

}  // namespace weft::sim
