#include "host/process.hpp"

#include <algorithm>
#include <utility>

#include "host/call_error.hpp"

namespace weft::host {
namespace {

constexpr std::size_t most_descriptors = 1024;

/// Linux looks at 32 bits of a descriptor.
std::size_t index_of(std::int64_t descriptor) { return static_cast<std::uint32_t>(descriptor); }

}  // namespace

Process::Process(std::uint32_t its_node, Console& console, Disk& disk, const Send& send)
    : node(its_node),
      locker{static_cast<std::int32_t>(first_id + node)},
      mappings(disk, node, send),
      slots_{{open_stream(Device::input, console, node)},
             {open_stream(Device::output, console, node)},
             {open_stream(Device::error, console, node)}} {}

Process::Slot& Process::slot(std::int64_t descriptor) {
  const std::size_t index = index_of(descriptor);
  if (index >= slots_.size() || !slots_[index].file) throw CallError{EBADF};
  return slots_[index];
}

OpenFile& Process::file(std::int64_t descriptor) {
  OpenFile& found = *slot(descriptor).file;
  if (found.has(open_flag::path_only)) throw CallError{EBADF};
  return found;
}

std::int64_t Process::add(Slot slot, std::int64_t lowest) {
  std::size_t index = index_of(lowest);
  if (index >= most_descriptors) throw CallError{EINVAL};
  while (index < slots_.size() && slots_[index].file) ++index;
  if (index == most_descriptors) throw CallError{EMFILE};
  slots_.resize(std::max(slots_.size(), index + 1));
  slots_[index] = std::move(slot);
  return static_cast<std::int64_t>(index);
}

std::int64_t Process::replace(std::int64_t descriptor, Slot slot) {
  const std::size_t index = index_of(descriptor);
  if (index >= most_descriptors) throw CallError{EBADF};
  if (index < slots_.size() && slots_[index].file) close(descriptor);
  return add(std::move(slot), descriptor);
}

void Process::close(std::int64_t descriptor) {
  const std::shared_ptr<OpenFile> closed = std::move(slot(descriptor).file);
  if (!closed->inode || closed->has(open_flag::path_only)) return;
  closed->inode->locks.release_all(&locker);
  if (closed.use_count() == 1) closed->inode->locks.release_all(closed.get());
}

void Process::end() {
  if (locker.waits_in != nullptr) locker.waits_in->interrupt(locker);
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    if (slots_[index].file) close(static_cast<std::int64_t>(index));
  }
}

void Process::require_current(const Inode* inode) const {
  if (inode != nullptr && !has_just_written_back && mappings.takes_stores_to(*inode))
    throw CallError{WEFT_WRITE_BACK_FIRST};
}

}  // namespace weft::host
