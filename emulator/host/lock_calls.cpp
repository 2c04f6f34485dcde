// flock, and the locks of fcntl.
#include <fcntl.h>
#include <sys/file.h>

#include "host/file_calls.hpp"

namespace weft::host {
namespace {

/// `struct flock` on riscv64.
struct GuestLock {
  std::int16_t type, whence;
  std::int32_t padding;
  std::int64_t start, length;
  std::int32_t process_id, more_padding;
};

Locks& locks_of(const OpenFile& file) {
  if (!file.inode) throw CallError{ENOLCK};
  return file.inode->locks;
}

std::int64_t take_lock(FileCall& call, Locks& locks, const Lock& lock, bool waits) {
  if (locks.find_obstacle(lock) == nullptr) {
    locks.set(lock);
    return 0;
  }
  if (!waits) throw CallError{EAGAIN};
  locks.wait(lock, [reply = call.call, &send = call.send](std::int64_t result) mutable {
    reply.result = result;
    send(reply, {});
  });
  call.is_answered_later = true;
  return 0;
}

std::int64_t lock_whole_file(FileCall& call) {
  const OpenFile& file = call.current_file(call.argument(0));
  const int operation = call.small_argument(1) & ~LOCK_NB;
  if (operation != LOCK_SH && operation != LOCK_EX && operation != LOCK_UN) throw CallError{EINVAL};
  Lock lock{Lock::Family::whole_file, Lock::Type::none, &call.process.locker, &file};
  const Lock unlock = lock;
  if (operation != LOCK_UN)
    lock.type = operation == LOCK_SH ? Lock::Type::shared : Lock::Type::exclusive;
  // As on Linux, the old lock goes even if the new one cannot be had.
  if (locks_of(file).find_obstacle(lock) != nullptr) locks_of(file).set(unlock);
  return take_lock(call, locks_of(file), lock, (call.small_argument(1) & LOCK_NB) == 0);
}

void set_range(Lock& lock, const GuestLock& asked, const OpenFile& file) {
  if (asked.whence < SEEK_SET || asked.whence > SEEK_END) throw CallError{EINVAL};
  const std::uint64_t origin = asked.whence == SEEK_SET   ? 0
                               : asked.whence == SEEK_CUR ? file.offset
                                                          : file.facts().bytes;
  if (__builtin_add_overflow(origin, asked.start, &lock.first)) throw CallError{EOVERFLOW};
  if (lock.first < 0) throw CallError{EINVAL};
  if (asked.length > 0 && __builtin_add_overflow(lock.first, asked.length - 1, &lock.last))
    throw CallError{EOVERFLOW};
  if (asked.length >= 0) return;
  lock.last = lock.first - 1;
  lock.first += asked.length;
  if (lock.first < 0) throw CallError{EINVAL};
}

GuestLock describe(const Lock& lock) {
  return {static_cast<std::int16_t>(lock.type == Lock::Type::shared ? F_RDLCK : F_WRLCK),
          SEEK_SET,
          0,
          lock.first,
          lock.last == Lock::last_byte ? 0 : lock.last - lock.first + 1,
          lock.belongs_to_process() ? lock.locker->process_id : -1,
          0};
}

std::int64_t lock_records(FileCall& call) {
  const int command = call.small_argument(1);
  const bool by_file = command == F_OFD_GETLK || command == F_OFD_SETLK || command == F_OFD_SETLKW;
  if (!by_file && command != F_GETLK && command != F_SETLK && command != F_SETLKW)
    throw CallError{EINVAL};
  const OpenFile& file = call.current_file(call.argument(0));
  auto asked = call.record<GuestLock>(0);
  const bool is_question = command == F_GETLK || command == F_OFD_GETLK;
  if ((asked.type != F_RDLCK && asked.type != F_WRLCK && (asked.type != F_UNLCK || is_question)) ||
      (by_file && asked.process_id != 0))
    throw CallError{EINVAL};

  Lock lock{Lock::Family::record, Lock::Type::none, &call.process.locker, &call.process.locker};
  if (by_file) lock.owner = &file;
  if (asked.type != F_UNLCK)
    lock.type = asked.type == F_RDLCK ? Lock::Type::shared : Lock::Type::exclusive;
  set_range(lock, asked, file);
  if (is_question) {
    const Lock* obstacle = locks_of(file).find_obstacle(lock);
    asked.type = F_UNLCK;
    return call.give(obstacle != nullptr ? describe(*obstacle) : asked);
  }
  if ((asked.type == F_RDLCK && !file.is_readable()) ||
      (asked.type == F_WRLCK && !file.is_writable()))
    throw CallError{EBADF};
  return take_lock(call, locks_of(file), lock, command == F_SETLKW || command == F_OFD_SETLKW);
}

}  // namespace

Result lock_call(FileCall& call) {
  if (call.call.service == WEFT_FLOCK) return lock_whole_file(call);
  if (call.call.service == WEFT_FCNTL) return lock_records(call);
  return {};
}

}  // namespace weft::host
