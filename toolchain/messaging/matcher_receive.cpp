// The matching layer's incoming half. Nothing here sends, since most of it runs in handlers.
#include "messaging/matcher.hpp"

namespace weft::messaging {
namespace {

bool matches(const Request& request, std::int32_t source, const Envelope& envelope) {
  return request.context == envelope.context && (request.peer == source || request.peer == any) &&
         (request.tag == envelope.tag || request.tag == any);
}

void describe(Request& request, std::int32_t source, const Envelope& envelope, const void* data) {
  request.peer = source;
  request.tag = envelope.tag;
  request.label = envelope.label;
  request.length =
      envelope.kind == Kind::offer ? static_cast<const Transfer*>(data)->bytes : envelope.length;
}

/// Stores as much of a fragment as fits. Returns whether the message is now complete.
bool store(Request& request, std::size_t offset, const void* data, std::size_t bytes) {
  if (offset < request.bytes)
    copy(static_cast<char*>(request.data) + offset, data, least(bytes, request.bytes - offset));
  return (request.progress += bytes) == request.length;
}

bool store_multicast(Request& request, std::int32_t source, const Envelope& envelope,
                     const void* data, std::size_t bytes) {
  describe(request, source, envelope, data);
  return store(request, envelope.sequence * fragment_bytes, data, bytes);
}

}  // namespace

void Matcher::message_arrived(std::int32_t source, const void* message, std::size_t bytes) {
  const Envelope& envelope = *static_cast<const Envelope*>(message);
  const void* data = &envelope + 1;
  bytes -= sizeof envelope;
  if (envelope.kind == Kind::multicast) return take_multicast(source, envelope, data, bytes);

  Peer& peer = peers_[source];
  peer.credit += envelope.credit;
  if (envelope.kind <= Kind::withdraw) [[likely]] {
    // The early ones are kept in order, which the network mostly keeps too.
    const auto lead = [&](const Envelope& other) {
      return static_cast<std::uint16_t>(other.sequence - peer.next_to_receive);
    };
    if (lead(envelope) != 0) {
      Arrival** place = &peer.early;
      while (*place != nullptr && lead((*place)->envelope) < lead(envelope))
        place = &(*place)->next;
      Arrival& arrival = keep(source, envelope, data, bytes);
      arrival.next = std::exchange(*place, &arrival);
      return;
    }
    take_in_turn(peer, envelope, data, bytes);
    while (peer.early != nullptr && lead(peer.early->envelope) == 0) {
      Arrival& arrival = *std::exchange(peer.early, peer.early->next);
      take_in_turn(peer, arrival.envelope, arrival.data(), arrival.bytes);
      discard(arrival);
    }
  } else if (envelope.kind == Kind::credit) {
    peer.credit += envelope.length;
  } else {
    const Transfer& transfer = *static_cast<const Transfer*>(data);
    Request& request = *transfer.send;
    ledger_.remove_offer(request);
    if (envelope.kind == Kind::withdrawn) return finish(request, Outcome::cancelled);
    if (transfer.bytes == 0) return finish(request, Outcome::ok);
    request.progress = transfer.bytes;
    request.remote = static_cast<std::uint64_t>(envelope.tag);
    to_put_.push(request);
    has_answers_ = true;
  }
}

void Matcher::take_in_turn(Peer& peer, const Envelope& envelope, const void* data,
                           std::size_t bytes) {
  ++peer.next_to_receive;
  if (envelope.kind <= Kind::offer) [[likely]] {
    Request* request = posted_.remove(
        posted_.find([&](const Request& posted) { return matches(posted, peer.id, envelope); }));
    peer.filling = request;
    if (request != nullptr) {
      peer.last_fragment = nullptr;
      return begin_receive(peer, *request, envelope, data, bytes);
    }
    peer.last_fragment = &keep(peer.id, envelope, data, bytes);
    unexpected_.push(*peer.last_fragment);
    news_ = true;
  } else if (envelope.kind == Kind::more) {
    if (peer.filling != nullptr) return fill(peer, *peer.filling, data, bytes);
    Arrival& fragment = keep(peer.id, envelope, data, bytes);
    std::exchange(peer.last_fragment, &fragment)->more = &fragment;
  } else {
    const Request* send = static_cast<const Transfer*>(data)->send;
    Arrival* offer = unexpected_.remove(unexpected_.find([&](const Arrival& waiting) {
      return waiting.source == peer.id && waiting.envelope.kind == Kind::offer &&
             waiting.transfer().send == send;
    }));
    if (offer != nullptr) withdrawn_.push(*offer);
    has_answers_ = true;
  }
}

void Matcher::take_multicast(std::int32_t source, const Envelope& envelope, const void* data,
                             std::size_t bytes) {
  // The receive stays posted until it has every fragment.
  Request** place =
      posted_.find([&](const Request& posted) { return matches(posted, source, envelope); });
  if (*place == nullptr) {
    unexpected_.push(keep(source, envelope, data, bytes));
    news_ = true;
  } else if (store_multicast(**place, source, envelope, data, bytes)) {
    finish_receive(*posted_.remove(place));
  }
}

void Matcher::transfer_done(Request& request) {
  has_answers_ |= !to_accept_.empty();  // A window may have come free.
  finish_receive(request);
}

bool Matcher::is_awaited_by_tag(std::int32_t source, const void* header) {
  const Request* first = *posted_.find([&](const Request& posted) {
    return matches(posted, source, *static_cast<const Envelope*>(header));
  });
  return first != nullptr && first->tag != any;
}

void Matcher::receive(Request& request) {
  request.progress = 0;
  const auto wanted = [&](const Arrival& waiting) {
    return matches(request, waiting.source, waiting.envelope);
  };
  while (Arrival* arrival = unexpected_.remove(unexpected_.find(wanted))) {
    if (arrival->envelope.kind != Kind::multicast) return receive_waiting(request, *arrival);
    const bool complete = store_multicast(request, arrival->source, arrival->envelope,
                                          arrival->data(), arrival->bytes);
    discard(*arrival);
    if (complete) return finish_receive(request);
  }
  posted_.push(request);
}

void Matcher::receive_waiting(Request& request, Arrival& arrival) {
  Peer& peer = peers_[arrival.source];
  begin_receive(peer, request, arrival.envelope, arrival.data(), arrival.bytes);
  for (Arrival* fragment = &arrival; fragment != nullptr;) {
    if (fragment != &arrival) fill(peer, request, fragment->data(), fragment->bytes);
    if (fragment == peer.last_fragment) {  // Any more are still to come.
      peer.last_fragment = nullptr;
      peer.filling = &request;
    }
    discard(*std::exchange(fragment, fragment->more));
  }
}

void Matcher::probe(Request& request) {
  Arrival** place = unexpected_.find(
      [&](const Arrival& waiting) { return matches(request, waiting.source, waiting.envelope); });
  ledger_.note_probe(request, *place != nullptr);
  if (*place == nullptr) return finish(request, Outcome::not_found);
  describe(request, (*place)->source, (*place)->envelope, (*place)->data());
  if (request.operation == Operation::claim) request.handle = unexpected_.remove(place);
  finish(request, Outcome::ok);
}

inline void Matcher::begin_receive(Peer& peer, Request& request, const Envelope& envelope,
                                   const void* data, std::size_t bytes) {
  describe(request, peer.id, envelope, data);
  if (envelope.kind == Kind::eager) {
    request.progress = 0;
    return fill(peer, request, data, bytes);
  }
  request.progress = least(request.length, request.bytes);
  request.remote = reinterpret_cast<std::uint64_t>(static_cast<const Transfer*>(data)->send);
  to_accept_.push(request);
  has_answers_ = true;
}

void Matcher::fill(Peer& peer, Request& request, const void* data, std::size_t bytes) {
  peer.owed += cost(bytes);
  if (peer.owed >= peers_.allowance() / 2 && !std::exchange(peer.is_creditor, true)) {
    creditors_.push(peer);
    has_answers_ = true;
  }
  if (store(request, request.progress, data, bytes)) finish_receive(request);
}

Arrival& Matcher::keep(std::int32_t source, const Envelope& envelope, const void* data,
                       std::size_t bytes) {
  static_assert(sizeof(Arrival) + fragment_bytes <= Pool::largest_block);
  auto* arrival = new (pool_.take(sizeof(Arrival) + bytes))
      Arrival{nullptr, nullptr, source, static_cast<std::uint32_t>(bytes), envelope};
  copy(arrival + 1, data, bytes);
  return *arrival;
}

}  // namespace weft::messaging
