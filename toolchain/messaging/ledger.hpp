#pragma once

#include <weft/ledger.h>

#include <cstddef>
#include <cstdint>

#include "messaging/basics.hpp"
#include "messaging/request.hpp"
#include "messaging/wire.hpp"

namespace weft::messaging {

static_assert(offsetof(Request, context) == WEFT_REQUEST_CONTEXT &&
              offsetof(Request, peer) == WEFT_REQUEST_PEER &&
              offsetof(Request, tag) == WEFT_REQUEST_TAG &&
              offsetof(Request, next) == WEFT_REQUEST_NEXT);
static_assert(offsetof(Arrival, next) == WEFT_ARRIVAL_NEXT &&
              offsetof(Arrival, source) == WEFT_ARRIVAL_PEER &&
              offsetof(Arrival, envelope.tag) == WEFT_ARRIVAL_TAG &&
              offsetof(Arrival, envelope.context) == WEFT_ARRIVAL_CONTEXT);
static_assert(native_collective_context == WEFT_COLLECTIVE_CONTEXT);

/// Shows the emulator what this node waits for, in case the run goes wrong.
class Ledger {
 public:
  Ledger(const List<Request>& receives, const List<Arrival>& arrivals) {
    published_.receives = address(receives.head());
    published_.sends = address(&offers_);
    published_.arrivals = address(arrivals.head());
    weft_write(WEFT_LEDGER, address(&published_));
  }

  /// Until it is answered, an offer has no other use for `next`, or for `remote`, which here holds
  /// the link that points to it.
  void add_offer(Request& send) {
    send.next = nullptr;
    send.remote = address(end_);
    *end_ = &send;
    end_ = &send.next;
  }

  void remove_offer(const Request& send) {
    auto** link = reinterpret_cast<Request**>(send.remote);
    *link = send.next;
    if (send.next != nullptr) {
      send.next->remote = send.remote;
    } else {
      end_ = link;
    }
  }

  void note_probe(const Request& probe, bool found) {
    published_.probe_failed = found ? 0 : 1;
    published_.probe_context = probe.context;
    published_.probe_peer = probe.peer;
    published_.probe_tag = probe.tag;
  }

 private:
  static std::uint64_t address(const void* place) { return reinterpret_cast<std::uint64_t>(place); }

  weft_ledger published_{};
  Request* offers_ = nullptr;
  Request** end_ = &offers_;
};

}  // namespace weft::messaging
