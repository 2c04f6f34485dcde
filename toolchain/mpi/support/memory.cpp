#include "mpi/support/memory.hpp"

#include "mpi/support/error.hpp"

namespace weft::mpi {
namespace {

/// The first small blocks come from here, and are not used again. Many programs need no more, and
/// starting the C library's heap takes a fifth of a node's start-up.
alignas(std::max_align_t) constinit char first_blocks[3584];
constinit std::size_t first_bytes_used = 0;
constexpr std::size_t largest_first_block = 1024;

std::size_t offset_in_first_blocks(const void* memory) {
  return reinterpret_cast<std::uintptr_t>(memory) - reinterpret_cast<std::uintptr_t>(first_blocks);
}

void* checked(void* memory, std::size_t bytes) {
  if (!memory) die(describe(MPI_ERR_NO_MEM, "no room for %zu bytes; raise node.memory", bytes));
  return memory;
}

}  // namespace

char* allocate(std::size_t bytes) {
  constexpr std::size_t step = alignof(std::max_align_t);
  const std::size_t rounded = (std::max(bytes, std::size_t{1}) + step - 1) / step * step;
  if (bytes > largest_first_block || rounded > sizeof first_blocks - first_bytes_used)
    return static_cast<char*>(checked(std::malloc(rounded), bytes));
  return first_blocks + std::exchange(first_bytes_used, first_bytes_used + rounded);
}

void* reallocate(void* memory, std::size_t bytes) {
  if (!memory) return allocate(bytes);
  const std::size_t offset = offset_in_first_blocks(memory);
  if (offset >= sizeof first_blocks) return checked(std::realloc(memory, bytes), bytes);
  const std::size_t most_there = first_bytes_used - offset;
  char* moved = allocate(bytes);
  copy_bytes(moved, memory, std::min(bytes, most_there));
  return moved;
}

void deallocate(void* memory) {
  if (memory && offset_in_first_blocks(memory) >= sizeof first_blocks) std::free(memory);
}

void* allocate_for_program(long bytes) {
  void* memory = std::malloc(to_size(bytes));
  if (!memory) fail(MPI_ERR_NO_MEM, "no room for %ld bytes; raise node.memory", bytes);
  return memory;
}

}  // namespace weft::mpi
