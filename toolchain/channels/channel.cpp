// Within a node, whichever of sender and receiver comes second copies the message and wakes the
// other. Between nodes, the matching layer's synchronous send does the same.
#include <weft/channels.hpp>

#include <algorithm>

#include "channels/scheduler.hpp"
#include "library/checks.hpp"
#include "messaging/basics.hpp"
#include "messaging/messaging.hpp"

namespace weft::channels {
namespace {

using library::refuse;
using messaging::Operation;

class Posted final : public Awaited {
 public:
  Posted(Operation operation, std::int32_t peer, std::int32_t tag, void* data, std::size_t bytes) {
    request_.operation = operation;
    request_.context = messaging::channel_context;
    request_.peer = peer;
    request_.tag = tag;
    request_.label = 0;
    request_.data = data;
    request_.bytes = bytes;
    const messaging::Communicating communicating;
    messaging::post(request_);
  }

  bool has_happened() const override { return request_.done(); }

  const messaging::Request& outcome() const {
    if (!request_.done()) Scheduler::of_this_node().wait(never, this);
    return request_;
  }

 private:
  messaging::Request request_;
};

void check_number(int number) {
  if (number < 0) refuse("Channel: the channel number %d is negative", number);
}

}  // namespace

int links() { return static_cast<int>(weft_read(WEFT_LINKS)); }

RawChannel::RawChannel(Link link, int number) : tag_(number) {
  if (link.number < 0 || link.number >= links())
    refuse("Channel: there is no link %d; this node has %d, from 0", link.number, links());
  check_number(number);
  peer_ = static_cast<std::int32_t>(WEFT_TO_LINK) + link.number;
}

RawChannel::RawChannel(Node node, int number) : peer_(node.number), tag_(number) {
  library::check_node("Channel", node.number);
  check_number(number);
}

void RawChannel::send_bytes(const void* data, std::size_t bytes) {
  Scheduler& scheduler = Scheduler::of_this_node();
  if (sender_.process != nullptr) refuse("two processes are sending on one channel");
  sender_ = {&scheduler.current(), const_cast<void*>(data), bytes};
  if (peer_ != local) {
    Posted(Operation::synchronous_send, peer_, tag_, sender_.data, bytes).outcome();
    sender_.process = nullptr;
  } else if (receiver_.process == nullptr) {
    if (watcher_ != nullptr) scheduler.wake(*watcher_);
    return scheduler.wait();
  } else {
    messaging::copy(receiver_.data, data, std::min(bytes, receiver_.bytes));
    receiver_.process->received_bytes = bytes;
    scheduler.wake(*std::exchange(receiver_.process, nullptr));
    sender_.process = nullptr;
  }
  scheduler.offer_processor();
}

std::size_t RawChannel::receive_bytes(void* data, std::size_t room) {
  Scheduler& scheduler = Scheduler::of_this_node();
  Process& self = scheduler.current();
  if (receiver_.process != nullptr || watcher_ != nullptr)
    refuse("two processes are receiving on one channel");
  receiver_ = {&self, data, room};
  if (peer_ != local) {
    self.received_bytes = Posted(Operation::receive, peer_, tag_, data, room).outcome().length;
  } else if (sender_.process == nullptr) {
    scheduler.wait();
    return self.received_bytes;
  } else {
    messaging::copy(data, sender_.data, std::min(sender_.bytes, room));
    self.received_bytes = sender_.bytes;
    scheduler.wake(*std::exchange(sender_.process, nullptr));
  }
  receiver_.process = nullptr;
  scheduler.offer_processor();
  return self.received_bytes;
}

std::size_t RawChannel::receive_items(void* data, std::size_t item_bytes, std::size_t least,
                                      std::size_t most) {
  const std::size_t bytes = receive_bytes(data, most * item_bytes);
  if (bytes == most * item_bytes) return most;
  if (bytes < least * item_bytes || bytes > most * item_bytes || bytes % item_bytes != 0) {
    refuse("a message of %zu bytes came on a channel whose receiver wants %s%zu of %zu bytes each",
           bytes, least == most ? "" : "up to ", most, item_bytes);
  }
  return bytes / item_bytes;
}

bool RawChannel::has_sender() const {
  if (peer_ == local) return sender_.process != nullptr;
  return Posted(Operation::probe, peer_, tag_, nullptr, 0).outcome().outcome ==
         messaging::Outcome::ok;
}

}  // namespace weft::channels
