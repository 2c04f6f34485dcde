// The program's memory. The break grows up from its data, and mappings grow down to meet it.
#include <asm/errno.h>
#include <asm/unistd.h>
#include <linux/mman.h>

#include <algorithm>

#include "kernel/kernel.hpp"
#include "messaging/basics.hpp"

namespace weft::kernel {

Layout layout;

namespace {

constexpr Address page = 4096;
constexpr Address page_ceiling(Address address) { return (address + page - 1) / page * page; }

/// Unmapped pages among the mappings. In address order, and never touching each other.
struct Hole {
  std::uint32_t begin, end;
};
constexpr unsigned most_holes = 480;
[[gnu::section(".seldom")]] Hole holes[most_holes];
unsigned hole_count = 0;

Address first_break, program_break, lowest_mapping;
// Memory between these two has never been handed out, so it is still zero.
Address fresh_begin, fresh_end;

void clear(Address begin, Address end) {
  if (begin < end) __builtin_memset(reinterpret_cast<void*>(begin), 0, end - begin);
}

void clear_if_used(Address begin, Address end) {
  if (fresh_begin >= fresh_end) return clear(begin, end);
  clear(begin, std::min(end, fresh_begin));
  clear(std::max(begin, fresh_end), end);
}

void remove_holes(unsigned first, unsigned count) {
  hole_count -= count;
  for (unsigned index = first; index < hole_count; ++index) holes[index] = holes[index + count];
}

Address set_break(Address wanted) {
  if (wanted < first_break || wanted > lowest_mapping) return program_break;
  clear_if_used(program_break, wanted);
  fresh_begin = std::max(fresh_begin, wanted);
  return program_break = wanted;
}

/// Returns 0 if there is no room.
Address allocate(std::uint64_t bytes) {
  for (unsigned index = hole_count; index-- > 0;) {
    Hole& hole = holes[index];
    if (hole.end - hole.begin < bytes / page) continue;
    hole.end -= static_cast<std::uint32_t>(bytes / page);
    const Address address = hole.end * page;
    if (hole.begin == hole.end) remove_holes(index, 1);
    clear(address, address + bytes);
    return address;
  }
  if (bytes > lowest_mapping - page_ceiling(program_break)) return 0;
  lowest_mapping -= bytes;
  clear_if_used(lowest_mapping, lowest_mapping + bytes);
  fresh_end = std::min(fresh_end, lowest_mapping);
  return lowest_mapping;
}

bool is_among_mappings(Address address, std::uint64_t bytes) {
  return address % page == 0 && address >= lowest_mapping && address <= layout.guard &&
         bytes <= layout.guard - address;
}

long unmap(Address address, std::uint64_t bytes) {
  if (address % page != 0 || bytes == 0) return -EINVAL;
  if (!is_among_mappings(address, bytes)) return 0;
  Hole freed{static_cast<std::uint32_t>(address / page),
             static_cast<std::uint32_t>(page_ceiling(address + bytes) / page)};
  unsigned first = 0;
  while (first < hole_count && holes[first].end < freed.begin) ++first;
  unsigned last = first;
  for (; last < hole_count && holes[last].begin <= freed.end; ++last) {
    freed = {std::min(freed.begin, holes[last].begin), std::max(freed.end, holes[last].end)};
  }
  remove_holes(first, last - first);
  if (freed.begin * page == lowest_mapping) {
    lowest_mapping = freed.end * page;
    return 0;
  }
  if (hole_count == most_holes) return -ENOMEM;
  for (unsigned index = hole_count++; index > first; --index) holes[index] = holes[index - 1];
  holes[first] = freed;
  return 0;
}

long map(const std::uint64_t* a) {
  const std::uint64_t bytes = a[1], protection = a[2], flags = a[3];
  const bool of_file = (flags & MAP_ANONYMOUS) == 0;
  if (bytes == 0) return -EINVAL;
  if (bytes > layout.end) return -ENOMEM;
  // A file is mapped by reading it, so stores could never reach it.
  if (of_file && (flags & MAP_SHARED) != 0 && (protection & PROT_WRITE) != 0) return -ENODEV;

  Address address = a[0];
  if ((flags & MAP_FIXED) != 0) {
    const auto overlaps = [&](const Hole& hole) {
      return hole.begin * page < address + bytes && address < hole.end * page;
    };
    if (!is_among_mappings(address, bytes) || std::any_of(holes, holes + hole_count, overlaps))
      return -ENOMEM;
    clear(address, page_ceiling(address + bytes));
  } else if ((address = allocate(page_ceiling(bytes))) == 0) {
    return -ENOMEM;
  }
  if (const long read = of_file ? read_file_at(static_cast<long>(a[4]), address, bytes, a[5]) : 0;
      read < 0) {
    unmap(address, bytes);
    return read;
  }
  return static_cast<long>(address);
}

long remap(Address address, std::uint64_t old_bytes, std::uint64_t new_bytes, std::uint64_t flags) {
  if (!is_among_mappings(address, old_bytes) || new_bytes == 0 || flags > MREMAP_MAYMOVE)
    return -EINVAL;
  if (new_bytes > layout.end) return -ENOMEM;
  old_bytes = page_ceiling(old_bytes);
  new_bytes = page_ceiling(new_bytes);
  if (new_bytes <= old_bytes) {
    unmap(address + new_bytes, old_bytes - new_bytes);
    return static_cast<long>(address);
  }
  const Address moved = flags == MREMAP_MAYMOVE ? allocate(new_bytes) : 0;
  if (moved == 0) return -ENOMEM;
  messaging::copy(reinterpret_cast<void*>(moved), reinterpret_cast<const void*>(address),
                  old_bytes);
  unmap(address, old_bytes);
  return static_cast<long>(moved);
}

void protect() {
  enum : std::uint64_t { r = 1, w = 2, x = 4, up_to = 1 << 3, aligned_block = 3 << 3 };
  write_csr<pmpaddr0>(layout.code / 4);
  write_csr<pmpaddr0 + 1>(layout.data / 4);
  write_csr<pmpaddr0 + 2>(layout.guard / 4);
  write_csr<pmpaddr0 + 3>(layout.stack / 4);
  write_csr<pmpaddr0 + 4>(layout.end / 4);
  write_csr<stack_limit>(layout.stack);
  // The devices refuse user mode their privileged registers themselves.
  write_csr<pmpaddr0 + 5>((WEFT_DEVICE_BASE + WEFT_DEVICE_SIZE / 2 - 1) / 4);
  // The guard is readable, so that one window serves for all loads.
  write_csr<pmpcfg0>((up_to | r | x) << 8 | (up_to | r | w | x) << 16 | (up_to | r) << 24 |
                     (up_to | r | w | x) << 32 | (aligned_block | r | w) << 40);
}

}  // namespace

void set_up_memory(Address code, Address data, Address program_end) {
  const Address end = weft_read(WEFT_MEMORY_END);
  const Address stack = end - page_ceiling(end / 8);
  layout = {code, data, stack - page_ceiling(end / 256), stack, end};
  fresh_begin = program_break = first_break = page_ceiling(program_end);
  fresh_end = lowest_mapping = layout.guard;
  protect();
}

std::uint64_t free_memory() { return lowest_mapping - program_break; }

long copy_out(Address to, const void* from, std::size_t bytes) {
  if (!writable(to, bytes)) return -EFAULT;
  messaging::copy(reinterpret_cast<void*>(to), from, bytes);
  return 0;
}

Result memory_call(long number, const std::uint64_t* a) {
  switch (number) {
    case __NR_brk:
      return static_cast<long>(set_break(a[0]));
    case __NR_mmap:
      return map(a);
    case __NR_munmap:
      return unmap(a[0], a[1]);
    case __NR_mremap:
      return remap(a[0], a[1], a[2], a[3]);
    case __NR_madvise:
      if (a[2] == MADV_DONTNEED && is_among_mappings(a[0], a[1]))
        clear(a[0], page_ceiling(a[0] + a[1]));
      return 0;
    case __NR_mprotect:  // All of the heap is always readable, writable and executable.
    case __NR_msync:
    case __NR_mlock:
    case __NR_munlock:
    case __NR_mlockall:
    case __NR_munlockall:
      return 0;
    case __NR_riscv_flush_icache:
      asm volatile("fence.i" ::: "memory");
      return 0;
    default:
      return {};
  }
}

}  // namespace weft::kernel
