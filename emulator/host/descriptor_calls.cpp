// Calls that close, copy or adjust descriptors.
#include <fcntl.h>
#include <poll.h>

#include "host/file_calls.hpp"

namespace weft::host {
namespace {

Result control(const FileCall& call) {
  using namespace open_flag;
  constexpr int changeable = append | nonblocking;
  constexpr int shown = access_mask | changeable | sync_data | sync_all | directory | no_follow |
                        path_only | nameless;
  constexpr int signals_when_ready = 020000;
  Process::Slot& slot = call.process.slot(call.argument(0));
  const int command = call.small_argument(1), value = call.small_argument(2);
  switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
      return call.process.add({slot.file, command == F_DUPFD_CLOEXEC}, value);
    case F_GETFD:
      return slot.close_on_exec ? FD_CLOEXEC : 0;
    case F_SETFD:
      slot.close_on_exec = (value & FD_CLOEXEC) != 0;
      return 0;
    case F_GETFL:
      return slot.file->flags & shown;
    case F_SETFL:
      if ((value & signals_when_ready) != 0) throw CallError{EINVAL};
      slot.file->flags =
          (call.process.file(call.argument(0)).flags & ~changeable) | (value & changeable);
      return 0;
    default:
      return {};  // It may be about locks.
  }
}

/// Nothing ever has to wait in emulated time.
std::int64_t ready_events(const OpenFile& file) {
  return (file.seekable() || file.is_readable() ? POLLIN | POLLRDNORM : 0) |
         (file.seekable() || file.is_writable() ? POLLOUT | POLLWRNORM : 0);
}

}  // namespace

Result descriptor_call(FileCall& call) {
  Process& process = call.process;
  const int descriptor = call.small_argument(0);
  switch (call.call.service) {
    case WEFT_CLOSE:
      // Whoever takes the lock next must find what was stored under it.
      if (const Inode* inode = process.slot(descriptor).file->inode.get();
          inode != nullptr && !inode->locks.empty())
        process.require_current(inode);
      process.close(descriptor);
      return 0;
    case WEFT_DUP:
      return process.add({process.slot(descriptor).file});
    case WEFT_DUP3:
      if (descriptor == call.small_argument(1) ||
          (call.small_argument(2) & ~open_flag::close_on_exec) != 0)
        throw CallError{EINVAL};
      return process.replace(call.argument(1),
                             {process.slot(descriptor).file, call.small_argument(2) != 0});
    case WEFT_FCNTL:
      return control(call);
    case WEFT_POLL:
      return ready_events(process.file(descriptor));
    default:
      return {};
  }
}

}  // namespace weft::host
