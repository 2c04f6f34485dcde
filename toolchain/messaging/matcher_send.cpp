// The matching layer's outgoing half.
#include "messaging/matcher.hpp"

namespace weft::messaging {
namespace {

constexpr unsigned most_held_sends = 32;
constexpr std::size_t longest_multicast = (std::size_t{UINT16_MAX} + 1) * fragment_bytes;

Envelope envelope_of(Kind kind, const Request& request) {
  return {
      kind,         0, 0, request.tag, request.context, static_cast<std::uint32_t>(request.bytes),
      request.label};
}

Envelope bare_envelope(Kind kind) { return {kind, 0, 0, 0, 0, 0, 0}; }

}  // namespace

inline void Matcher::transmit(Peer& peer, Envelope envelope, const void* data, std::size_t bytes) {
  envelope.credit = static_cast<std::uint8_t>(least(peer.owed, Envelope::most_credit));
  peer.owed -= envelope.credit;
  if (envelope.kind <= Kind::withdraw) envelope.sequence = peer.next_to_send++;
  const std::uint64_t counting = envelope.kind <= Kind::offer ? 0 : WEFT_UNCOUNTED;
  driver_.send(static_cast<std::uint32_t>(peer.id) | counting, &envelope, data, bytes);
}

void Matcher::transmit(Peer& peer, Envelope envelope, const Transfer& transfer) {
  transmit(peer, envelope, &transfer, sizeof transfer);
}

void Matcher::send(Request& request) {
  Peer& peer = peers_[request.peer];
  request.length = request.bytes;
  const bool standard = request.operation == Operation::send;
  if (standard && request.bytes < eager_below_ && try_eager(peer, request))
    return finish(request, Outcome::ok);
  Request& offered = standard && request.bytes < hold_below_ && held_sends_ < most_held_sends
                         ? hold(request)
                         : request;
  ledger_.add_offer(offered);
  transmit(peer, envelope_of(Kind::offer, offered), {&offered, offered.bytes});
}

inline bool Matcher::try_eager(Peer& peer, Request& request) {
  const std::size_t rest = request.bytes % fragment_bytes;
  const std::size_t total = request.bytes / fragment_bytes * cost(fragment_bytes) +
                            (rest != 0 || request.bytes == 0 ? cost(rest) : 0);
  if (total > peer.credit) {
    if (total <= peers_.allowance()) driver_.poll();  // Credit may be on its way back.
    if (total > peer.credit) return false;
  }
  peer.credit -= static_cast<std::uint32_t>(total);

  Envelope envelope = envelope_of(Kind::eager, request);
  std::size_t offset = 0;
  do {
    const std::size_t bytes = least(request.bytes - offset, fragment_bytes);
    transmit(peer, envelope, static_cast<const char*>(request.data) + offset, bytes);
    envelope.kind = Kind::more;
    offset += bytes;
  } while (offset < request.bytes);
  return true;
}

// Lets the sender of a short message carry on under the rendezvous protocol, by keeping a copy.
Request& Matcher::hold(Request& request) {
  static_assert(sizeof(Request) + fragment_bytes <= Pool::largest_block);
  Request& stand_in = *new (pool_.take(sizeof(Request) + request.bytes)) Request(request);
  stand_in.held = true;
  stand_in.data = &stand_in + 1;
  copy(stand_in.data, request.data, request.bytes);
  ++held_sends_;
  finish(request, Outcome::ok);
  return stand_in;
}

void Matcher::multicast(Request& request) {
  if (request.bytes > longest_multicast) fail("a multicast may be at most 64 MiB long");
  std::uint64_t destination = WEFT_TO_ALL;
  if (request.handle != nullptr) {
    driver_.set_group(static_cast<const std::int32_t*>(request.handle),
                      static_cast<std::size_t>(request.peer));
    destination = WEFT_TO_GROUP;
  }
  request.length = request.bytes;
  Envelope envelope = envelope_of(Kind::multicast, request);
  std::size_t offset = 0;
  do {
    const std::size_t bytes = least(request.bytes - offset, fragment_bytes);
    driver_.send(destination, &envelope, static_cast<const char*>(request.data) + offset, bytes);
    destination |= WEFT_UNCOUNTED;
    ++envelope.sequence;
    offset += bytes;
  } while (offset < request.bytes);
  finish(request, Outcome::ok);
}

void Matcher::cancel(Request& target) {
  if (target.done()) return;
  if (target.operation == Operation::receive) {
    if (posted_.remove(posted_.find([&](const Request& posted) { return &posted == &target; })) !=
        nullptr) {
      finish(target, Outcome::cancelled);
    }
  } else if (target.operation != Operation::receive_claimed) {
    transmit(peers_[target.peer], bare_envelope(Kind::withdraw), {&target, 0});
  }
}

bool Matcher::accept_next() {
  if (to_accept_.empty()) return false;
  Request& request = *to_accept_.front();
  const Transfer transfer{reinterpret_cast<Request*>(request.remote), request.progress};
  Envelope envelope = bare_envelope(Kind::accept);
  if (transfer.bytes != 0 && (envelope.tag = driver_.open_window(request)) < 0) return false;
  to_accept_.pop();
  transmit(peers_[request.peer], envelope, transfer);
  if (transfer.bytes == 0) finish_receive(request);
  return true;
}

void Matcher::send_answers() {
  // Sending may run the handlers, which may leave more to send.
  while (std::exchange(has_answers_, false)) {
    while (accept_next()) {
    }
    while (!withdrawn_.empty()) {
      Arrival& offer = withdrawn_.pop();
      transmit(peers_[offer.source], bare_envelope(Kind::withdrawn), offer.transfer());
      discard(offer);
    }
    while (!creditors_.empty()) {
      Peer& peer = creditors_.pop();
      peer.is_creditor = false;
      Envelope envelope = bare_envelope(Kind::credit);
      envelope.length = std::exchange(peer.owed, 0);
      if (envelope.length != 0) transmit(peer, envelope, nullptr, 0);
    }
    // One at a time, since a put may keep the CPU, and the answers above let other nodes get on.
    if (!to_put_.empty()) {
      driver_.put(to_put_.pop());
      has_answers_ |= !to_put_.empty();
    }
  }
}

}  // namespace weft::messaging
