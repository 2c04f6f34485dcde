// Active messages: what each interface's driver offers to the layer above. A message is handed to
// a handler on arrival, in no particular order. Handlers never send or wait, and a driver that
// waits to send goes on receiving, so full queues cannot deadlock.
#pragma once

#include <weft/devices.h>

#include <cstddef>
#include <cstdint>

#include "messaging/request.hpp"

namespace weft::messaging {

/// A message is a header of this size, and up to a fragment of data.
inline constexpr std::size_t header_bytes = 24, fragment_bytes = 1024;
inline constexpr unsigned most_windows = 16;

/// The sender in a weft_arrival: a node, or WEFT_TO_LINK plus a link.
constexpr std::int32_t source_of(std::uint64_t arrival) {
  return static_cast<std::int32_t>(arrival & (WEFT_NUMBER_MASK | WEFT_KIND_MASK));
}

class Handlers {
 public:
  /// `message` is aligned to 8 bytes, and good until the call returns.
  virtual void message_arrived(std::int32_t source, const void* message, std::size_t bytes) = 0;
  /// A window has been filled, or a `put` no longer needs its data.
  virtual void transfer_done(Request& request) = 0;
  /// Whether the first receive that a message with this header would match names its tag.
  virtual bool is_awaited_by_tag(std::int32_t source, const void* header) = 0;

 protected:
  ~Handlers() = default;
};

class Driver {
 public:
  void set_handlers(Handlers& handlers) { handlers_ = &handlers; }

  /// Sends a copy, on the request lane. `destination` is a weft_destination.
  virtual void send(std::uint64_t destination, const void* header, const void* data,
                    std::size_t bytes) = 0;
  /// Names the nodes that WEFT_TO_GROUP stands for, until the next send elsewhere.
  virtual void set_group(const std::int32_t* nodes, std::size_t count) = 0;

  /// Lets another node put `request.progress` bytes, the lesser of its `bytes` and `length`,
  /// straight into `request.data`. Returns the window's number, or -1 if all are in use.
  virtual int open_window(Request& request) = 0;
  /// Starts to move `request.progress` bytes of `request.data` to window `request.remote` of
  /// `request.peer`, on the reply lane.
  virtual void put(Request& request) = 0;

  /// Looks at the hardware, and handles all that has happened.
  virtual void poll() = 0;
  /// Sleeps until something happens or one of `conditions` holds, and handles at least some of it.
  virtual void wait(std::uint64_t conditions) = 0;

 protected:
  ~Driver() = default;

  Handlers* handlers_ = nullptr;
};

/// Which request each open window belongs to.
class Windows {
 public:
  int open(Request& request, unsigned limit) {
    for (unsigned window = 0; window < limit; ++window) {
      if (owners_[window] != nullptr) continue;
      owners_[window] = &request;
      return static_cast<int>(window);
    }
    return -1;
  }

  Request*& operator[](std::size_t window) { return owners_[window]; }

 private:
  Request* owners_[most_windows] = {};
};

}  // namespace weft::messaging
