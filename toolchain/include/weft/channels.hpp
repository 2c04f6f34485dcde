// The transputer's model of concurrency: light processes at two priorities, unbuffered channels
// within a node or between nodes, alternation and timers. See docs/channels.md. It needs C++17.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft::channels {

// Processes

using Body = std::function<void()>;
enum class Priority : std::uint8_t { high, low };

/// Runs each body as a process at the caller's priority, and returns when all have.
void par(const std::vector<Body>& bodies);
/// The same for `body(0)` to `body(count - 1)`.
void par(std::size_t count, const std::function<void(std::size_t)>& body);
/// The same for one process at each priority.
void pri_par(const Body& high, const Body& low);

/// The caller's priority. `main` has the low one.
Priority priority();
/// Lets every other ready process of this priority or higher run first. Call it in long loops.
void yield();
/// Sets the stack of processes started from now on. It is 64 KiB at first.
void set_stack_bytes(std::size_t bytes);

// Timers

/// Emulated time, since the machine started.
struct Clock {
  using duration = std::chrono::nanoseconds;
  using rep = duration::rep;
  using period = duration::period;
  using time_point = std::chrono::time_point<Clock>;
  static constexpr bool is_steady = true;

  static time_point now();
};

void wait_until(Clock::time_point time);
void wait_for(Clock::duration time);

// Channels

/// The far end of one of this node's links. docs/topologies.md gives their numbers.
struct Link {
  int number;
};
/// Any node, reached through the network.
struct Node {
  int number;
};

/// How many links this node has, counting those that lead nowhere.
int links();

struct Process;

/// A channel of bytes. Programs use Channel<T>.
class RawChannel {
 public:
  /// Joins two processes of this node.
  RawChannel() = default;
  /// One end of a two-way channel. The other node makes its end with the same `number`.
  explicit RawChannel(Link link, int number = 0);
  explicit RawChannel(Node node, int number = 0);
  RawChannel(const RawChannel&) = delete;
  RawChannel& operator=(const RawChannel&) = delete;

 protected:
  void send_bytes(const void* data, std::size_t bytes);
  /// The message must be `least` to `most` items of `item_bytes`. Returns how many it was.
  std::size_t receive_items(void* data, std::size_t item_bytes, std::size_t least,
                            std::size_t most);

 private:
  friend class Alternation;
  static constexpr std::int32_t local = -1;

  /// A process that is sending or receiving, and the message or the room for it.
  struct Party {
    Process* process = nullptr;
    void* data = nullptr;
    std::size_t bytes = 0;
  };

  std::size_t receive_bytes(void* data, std::size_t room);
  /// Whether a receive would find a sender waiting.
  bool has_sender() const;

  Party sender_, receiver_;
  Process* watcher_ = nullptr;  ///< Waits for this channel in an alternation.
  std::uint64_t last_chosen_ = 0;
  std::int32_t peer_ = local, tag_ = 0;
};

/// Holds nothing: a send and its receive wait for each other, and the values are copied once.
template <class T>
class Channel : public RawChannel {
  static_assert(std::is_trivially_copyable_v<T>, "a channel copies its values as bytes");

 public:
  using RawChannel::RawChannel;

  void send(const T& value) { send_bytes(&value, sizeof(T)); }
  T receive() {
    T value;
    receive_items(&value, sizeof(T), 1, 1);
    return value;
  }

  /// A counted array, as one message.
  void send(const T* values, std::size_t count) { send_bytes(values, count * sizeof(T)); }
  /// Returns how many values came.
  std::size_t receive(T* values, std::size_t capacity) {
    return receive_items(values, sizeof(T), 0, capacity);
  }
};

// Alternation

/// One thing that `alt` can wait for, and what to do then. Make it with the functions below.
struct Guard {
  enum class Kind : std::uint8_t { input, time_out, skip };

  Kind kind;
  RawChannel* channel;
  Clock::time_point time;
  Body action;
  bool open = true;

  /// The guard takes part only if `condition` holds.
  Guard when(bool condition) && {
    open = open && condition;
    return std::move(*this);
  }
};

/// Ready when a sender waits. It receives one value, and passes it to `action`.
template <class T, class Action>
Guard input(Channel<T>& channel, Action action) {
  return {Guard::Kind::input, &channel, {}, [&channel, action]() mutable {
            action(channel.receive());
          }};
}
/// Ready when a sender waits. Receiving is left to `action`, or to the caller of `alt`.
inline Guard ready(RawChannel& channel, Body action = {}) {
  return {Guard::Kind::input, &channel, {}, std::move(action)};
}
/// Ready from `time` on.
inline Guard after(Clock::time_point time, Body action = {}) {
  return {Guard::Kind::time_out, nullptr, time, std::move(action)};
}
/// Always ready.
inline Guard skip(Body action = {}) { return {Guard::Kind::skip, nullptr, {}, std::move(action)}; }

/// Waits until a guard is ready, and returns its index, without running its action.
std::size_t choose(const Guard* guards, std::size_t count, bool in_order);

// Inline, so that an action's exception does not have to pass through the library.
inline std::size_t run_one(const Guard* guards, std::size_t count, bool in_order) {
  const std::size_t chosen = choose(guards, count, in_order);
  if (guards[chosen].action) guards[chosen].action();
  return chosen;
}

/// Waits until a guard is ready, runs its action and returns its index. Of several that are ready,
/// it takes the one that was taken longest ago, and `skip` last.
inline std::size_t alt(std::initializer_list<Guard> guards) {
  return run_one(guards.begin(), guards.size(), false);
}
inline std::size_t alt(const std::vector<Guard>& guards) {
  return run_one(guards.data(), guards.size(), false);
}

/// The same, but it takes the first that is ready.
inline std::size_t pri_alt(std::initializer_list<Guard> guards) {
  return run_one(guards.begin(), guards.size(), true);
}
inline std::size_t pri_alt(const std::vector<Guard>& guards) {
  return run_one(guards.data(), guards.size(), true);
}

}  // namespace weft::channels
