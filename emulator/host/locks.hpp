// Advisory locks between nodes. They are the server's own, and the host's processes do not see
// them.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <list>
#include <vector>

namespace weft::host {

class Locks;

/// A program, as far as locks are concerned.
struct Locker {
  std::int32_t process_id;
  Locks* waits_in = nullptr;
};

struct Lock {
  /// Those of `flock` and those of `fcntl` never conflict.
  enum class Family { whole_file, record };
  enum class Type { shared, exclusive, none };
  static constexpr std::int64_t last_byte = std::numeric_limits<std::int64_t>::max();

  Family family;
  Type type;
  Locker* locker;
  const void* owner;  ///< The locker, or one of its open files.
  std::int64_t first = 0, last = last_byte;

  bool belongs_to_process() const { return owner == locker; }
};

/// The locks on one file, and the calls that wait for them.
class Locks {
 public:
  bool empty() const { return held_.empty(); }
  /// A lock that stands in the way, or null.
  const Lock* find_obstacle(const Lock& wanted) const;
  /// Sets or removes a lock that has no obstacle, and serves those who waited for that.
  void set(const Lock& lock);
  void release_all(const void* owner);

  /// `answer` gets the result of the call. Throws EDEADLK where Linux would.
  void wait(const Lock& wanted, std::function<void(std::int64_t)> answer);
  /// The locker's call fails with EINTR.
  void interrupt(const Locker& locker);
  /// The lock for which one of the waiting lockers waits.
  const Lock& obstacle_of(const Locker& locker) const;

 private:
  struct Waiter {
    Lock wanted;
    std::function<void(std::int64_t)> answer;
  };
  using Waiters = std::list<Waiter>;

  Waiters::const_iterator find_waiter(const Locker& locker) const;
  void replace(const Lock& lock);
  void serve_waiters();
  void dismiss(Waiters::const_iterator waiter, std::int64_t result);

  std::vector<Lock> held_;
  Waiters waiters_;  ///< In order of arrival.
};

}  // namespace weft::host
