// Hands messages to the matching layer, in an order that keeps MPI's rule.
//
// A message never overtakes one of its own stream, which takes in those with its context and tag.
// It may overtake others that are still missing in two cases. Either all before it in its context
// have been delivered in turn. Or the first receive that it matches names its tag: no missing
// message could have had that receive. Otherwise it waits here, where a receive for any tag cannot
// see it.
#include <utility>

#include "transport/transport.hpp"

namespace weft::transport {

using messaging::Envelope;

bool Transport::deliver(bool all) {
  holding_.sift([&](Association& association) {
    if (std::exchange(association.has_news, false) || (all && policy_.has_streams))
      deliver_held(association);
    return association.held != nullptr;
  });
  while (!transferred_.empty()) {
    Request& request = transferred_.pop();
    if (delivery_ == Delivery::hand_up) handlers_->transfer_done(request);
    has_handed_up_ = true;
  }
  return std::exchange(has_handed_up_, false);
}

void Transport::deliver_held(Association& association) {
  for (Chunk** link = &association.held; *link != nullptr;) {
    Chunk& first = **link;
    const bool is_next = first.header.number == association.base;
    if (association.is_in_message && !is_next) break;
    Chunk* last = &first;
    std::int32_t count = 1;
    for (; !last->header.is(ends_message) && last->next != nullptr &&
           last->next->header.number == last->header.number + 1;
         ++count) {
      last = last->next;
    }
    // Once part of a message is delivered no other can be, so that is left until room runs short.
    const bool is_whole = last->header.is(ends_message) && first.header.is(begins_message);
    bool is_in_turn = true;
    if (is_next ? is_whole || association.is_in_message || count >= window_chunks / 2 ||
                      holding_units_ > most_units_
                : is_whole && may_overtake(association, first.header, is_in_turn)) {
      if (first.time != 0) counts_.blocked_cycles += weft_clock() - first.time;
      for (association.last_held = nullptr; count > 0; --count) {
        Chunk& chunk = *std::exchange(*link, (*link)->next);
        consume(association, chunk.header, is_in_turn);
        free_chunk(chunk, holding_units_);
      }
    } else {
      if (is_whole && first.time == 0 && !first.header.is(to_window)) first.time = weft_clock();
      link = &last->next;
    }
  }
  // The sender may be waiting for the window to open.
  if (distance(association.reported_base, association.base) >= window_chunks / 4) {
    association.ack_is_due = true;
    if (!send_ack(association, association.ack_rail, 0)) ready_.add(association);
  }
}

bool Transport::may_overtake(const Association& association, Header& first,
                             bool& is_in_turn) const {
  if (first.is(in_order)) return false;
  const std::int32_t offset = distance(association.base, first.number);
  const auto follows = [&](std::uint8_t back, Chunks done) {
    return back == 0 || back > offset || has(done, offset - back);
  };
  if (!follows(first.after_stream, association.delivered)) return false;
  is_in_turn = follows(first.after_context, association.in_turn);
  return is_in_turn || (delivery_ == Delivery::hand_up &&
                        handlers_->is_awaited_by_tag(association.peer, first.data()));
}

void Transport::consume(Association& association, Header& frame, bool is_in_turn) {
  const Chunks self = only(distance(association.base, frame.number));
  association.delivered |= self;
  if (is_in_turn) association.in_turn |= self;
  for (; has(association.delivered, 0); ++association.base) {
    association.received >>= 1;
    association.delivered >>= 1;
    association.in_turn >>= 1;
    for (unsigned rail = 0; rail < association.rails; ++rail)
      association.paths[rail].announced >>= 1;
  }
  if (frame.is(to_window)) return fill_window(frame);

  association.is_in_message = !frame.is(ends_message);
  if (association.assembly == nullptr) {
    if (frame.is(ends_fragment)) return hand_up(association, frame.data(), frame.bytes);
    association.assembly = static_cast<char*>(pool_.take(most_fragment_bytes));
  }
  messaging::copy(association.assembly + association.assembled, frame.data(), frame.bytes);
  association.assembled += frame.bytes;
  if (!frame.is(ends_fragment)) return;
  hand_up(association, association.assembly, std::exchange(association.assembled, 0));
  pool_.give_back(std::exchange(association.assembly, nullptr), most_fragment_bytes);
}

void Transport::fill_window(Header& frame) {
  const auto& place = *reinterpret_cast<const WindowPlace*>(frame.data());
  const std::size_t bytes = frame.bytes - sizeof place;
  Request*& owner = windows_[place.window];
  messaging::copy(static_cast<char*>(owner->data) + place.offset, &place + 1, bytes);
  if ((owner->progress -= bytes) == 0) transferred_.push(*std::exchange(owner, nullptr));
}

void Transport::hand_up(Association& association, char* fragment, std::size_t bytes) {
  if (delivery_ == Delivery::discard) return;
  // The order is settled here, so the matching layer must find every message to be the next.
  auto& envelope = *reinterpret_cast<Envelope*>(fragment);
  if (envelope.kind <= messaging::Kind::withdraw) envelope.sequence = association.next_sequence++;
  handlers_->message_arrived(association.peer, fragment, bytes);
  has_handed_up_ = true;
}

}  // namespace weft::transport
