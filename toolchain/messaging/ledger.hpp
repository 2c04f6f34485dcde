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
  Ledger(Request* const* receives, Request* const* sends, Arrival* const* arrivals) {
    published_.receives = address(receives);
    published_.sends = address(sends);
    published_.arrivals = address(arrivals);
    weft_write(WEFT_LEDGER, address(&published_));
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
};

}  // namespace weft::messaging
