#include "messaging/matcher.hpp"

namespace weft::messaging {
namespace {

std::uint32_t allowance(const Pool& pool) {
  // On a very large machine, nodes count on not being flooded by all the others at once.
  constexpr std::size_t floor = 16;
  const std::size_t share = pool.sure_units() / weft_read(WEFT_NODES);
  return static_cast<std::uint32_t>(share < floor ? floor : share);
}

std::size_t eager_below() {
  switch (weft_read(WEFT_PROTOCOL)) {
    case WEFT_BY_SIZE:
      return weft_read(WEFT_EAGER_LIMIT) + 1;
    case WEFT_EAGER:
      return UINT32_MAX;
    default:
      return 0;
  }
}

}  // namespace

Matcher::Matcher(Pool& pool, Driver& driver, Publish publish)
    : pool_(pool),
      driver_(driver),
      publish_(publish),
      eager_below_(eager_below()),
      hold_below_(weft_read(WEFT_PROTOCOL) == WEFT_RENDEZVOUS ? fragment_bytes + 1 : 0),
      peers_(pool, allowance(pool)) {
  driver.set_handlers(*this);
}

void Matcher::post(Request& request) {
  request.held = false;
  switch (request.operation) {
    case Operation::send:
    case Operation::synchronous_send:
      send(request);
      break;
    case Operation::receive:
      receive(request);
      break;
    case Operation::multicast:
      multicast(request);
      break;
    case Operation::probe:
    case Operation::claim:
      probe(request);
      break;
    case Operation::receive_claimed:
      receive_waiting(request, *static_cast<Arrival*>(request.handle));
      break;
    case Operation::cancel:
      cancel(*static_cast<Request*>(request.handle));
      finish(request, Outcome::ok);
      break;
  }
  if (has_answers_) send_answers();
}

void Matcher::poll() {
  driver_.poll();
  if (has_answers_) send_answers();
}

void Matcher::wait(std::uint64_t conditions) {
  driver_.wait(conditions);
  if (has_answers_) send_answers();
}

void Matcher::finish(Request& request, Outcome outcome) {
  if (request.held) {
    --held_sends_;
    news_ = true;
    return pool_.give_back(&request, sizeof(Request) + request.bytes);
  }
  request.outcome = outcome;
  if (publish_ != nullptr) return publish_(request);
  request.finished = true;
  // A probe is no news, or a loop that probes and then waits would never sleep.
  news_ |= !request.is_inquiry();
}

}  // namespace weft::messaging
